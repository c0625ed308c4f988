import { parseDate } from './dates.ts';
import { outletOf } from './outlet.ts';

/** All plain text. What a feed does not give is '', or null for the date. */
export type FeedItem = {
  title: string;
  description: string;
  /** An absolute http(s) URL. */
  link: string;
  source: string;
  /** ISO 8601, in UTC. */
  published: string | null;
  language: string;
};

/** An item as its feed states it, whatever the format. Lists hold candidates, best first. */
export type Entry = Omit<FeedItem, 'description' | 'published'> & { descriptions: Iterable<string>; dates: string[] };

export type Feed = { title: string; site: string; entries: Entry[] };

const MAX_LANGUAGE_LENGTH = 35;

/** An aggregator's "[Outlet] Text", and not a label such as "[Video]". */
const CREDIT = /^\[(?!(?:video|audio|photos?|pdf|updated?|sponsored|ad|pr)\])(?=[^\]]{0,60}\p{L})([^\]]{2,60})\] ?/iu;

const lettersOf = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');

function saysMore(description: string, title: string, source: string): boolean {
  if (!/\p{L}/u.test(description)) return false;
  const headline = `${title} ${source}`;
  return description.length > 2 * headline.length || !lettersOf(headline).startsWith(lettersOf(description));
}

function itemOf({ title: stated, descriptions, link, source, dates, language: tag }: Entry): FeedItem {
  const language = tag.length <= MAX_LANGUAGE_LENGTH ? tag.replaceAll('_', '-') : '';
  const signed = source !== '' && stated.endsWith(` - ${source}`);
  const title = signed ? stated.slice(0, -` - ${source}`.length) : stated;
  // Under a signed headline, Google News lists that headline and other outlets' headlines, and never a summary.
  const listsHeadlines = (text: string) => signed && text.startsWith(`${title} ${source}`);
  const description = Iterator.from(descriptions).find(
    (text) => !listsHeadlines(text) && saysMore(text, title, source),
  );
  const published = dates
    .values()
    .map((date) => parseDate(date, language))
    .find((date) => date !== null);
  return { title, description: description ?? '', link, source, published: published ?? null, language };
}

function moveCredit(item: FeedItem): FeedItem {
  const [credit, source] = CREDIT.exec(item.description) ?? [];
  if (!credit || !source || (item.source && item.source !== source)) return item;
  const rest = item.description.slice(credit.length);
  return { ...item, source, description: saysMore(rest, item.title, source) ? rest : '' };
}

/** Brackets name outlets where they are the feed's habit; here and there, they are a writer's own. */
function creditsOutlets(items: FeedItem[]): boolean {
  const described = items.filter((item) => item.description);
  return 2 * described.filter((item) => CREDIT.test(item.description)).length >= described.length;
}

export function itemsOf({ title, site, entries }: Feed): FeedItem[] {
  const items = entries.map(itemOf).filter((item) => item.title || item.description || item.link);
  const outlet = outletOf(title, site || items[0]?.link || '');
  const credited = creditsOutlets(items) ? items.map(moveCredit) : items;
  return credited.map((item) => ({ ...item, source: item.source || outlet }));
}
