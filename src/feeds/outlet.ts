// Every item repeats the name.
const MAX_NAME_LENGTH = 200;

const SEPARATOR = / [-–—|»>·•/:] |\s?(?:::|｜)\s?|: /;
const FORMAT_WORDS = /^(?:flux )?rss(?:[ -]feeds?)? | \(?(?:(?:rss|atom)(?:[ -]feeds?)?|feed)\)?$/gi;

const compact = (text: string) =>
  text
    .normalize('NFD')
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '');

/** The outlet in a title such as "Latest news | Kumo Times RSS": the part that the site's host name bears out. */
export function outletOf(stated: string, site: string): string {
  const title = stated.slice(0, MAX_NAME_LENGTH);
  const host =
    URL.parse(site)
      ?.hostname.replace(/^www\./, '')
      .slice(0, MAX_NAME_LENGTH) ?? '';
  const labels = host.split('.').slice(0, -1).map(compact);
  const brands = labels.filter((label) => label.length > 2 && !/^(?:com|org|net|news|feeds?|rss|blogs?)$/.test(label));
  const parts = title.split(SEPARATOR).map((part) => part.replace(FORMAT_WORDS, ''));
  const named = (brand: string) =>
    parts.find((part) => compact(part).includes(brand)) ??
    parts.find((part) => compact(part).length > 2 && brand.startsWith(compact(part)));
  return brands.toReversed().map(named).find(Boolean) ?? (title.replace(FORMAT_WORDS, '') || host);
}
