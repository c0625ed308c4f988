// What makes an item, or a place in a tree, the same as in an earlier run.
import { hashOf } from '../hash.ts';
import { isObject, type Json, type JsonObject, textOf } from '../json.ts';
import { canonicalLink } from '../values/links.ts';

/** An item is known when any one of its keys is. */
export type Keys = string[];

/** Its links are opaque, and one article gets new ones. */
const AGGREGATOR = /^news\.google\.com\//;

const NAMING_FIELDS = ['name', 'id', 'link', 'url', 'title'];

const textIn = (item: JsonObject, ...fields: string[]): string =>
  fields.map((field) => textOf(item[field] ?? '').trim()).find(Boolean) ?? '';

const plainLink = (link: string) => canonicalLink(link).replace(/^https?:\/\//, '');

function traitsOf(given: Json) {
  // `each` gives a scalar back as `{item}`.
  const item = isObject(given) ? given : { item: given };
  return {
    link: plainLink(textIn(item, 'link', 'url', 'item')),
    id: textIn(item, 'id'),
    title: textIn(item, 'title', 'name', 'description'),
    source: textIn(item, 'source'),
    published: textIn(item, 'published'),
  };
}

const keyOf = (...parts: Json[]) => hashOf(JSON.stringify(parts));

/** The keys by which to look the item up, and one more that tells it from others with its link. */
function identityOf(item: Json): { keys: Keys; titled?: string } {
  const { link, id, title, source, published } = traitsOf(item);
  if (!link) return { keys: [id ? keyOf('id', id) : title ? keyOf(title, source, published) : keyOf('whole', item)] };
  if (!title) return { keys: [keyOf(link)] };
  if (AGGREGATOR.test(link)) return { keys: [keyOf(link), keyOf(title, source, published.slice(0, 10))] };
  return { keys: [keyOf(link)], titled: keyOf(link, title) };
}

export function keysOf(item: Json): Keys {
  const { keys, titled } = identityOf(item);
  return titled ? [...keys, titled] : keys;
}

/** Some feeds give all their items one link, such as the front page. Those go by their titles too. */
export function keysAmong(items: Json[]): Keys[] {
  const traits = items.map(traitsOf);
  const pageOf = ({ link, source }: (typeof traits)[number]) => `${link} ${source}`;
  const groups = [...Map.groupBy(traits, pageOf)];
  const shared = new Set(
    groups.flatMap(([page, all]) => (all.some(({ title }) => title !== all[0]!.title) ? page : [])),
  );
  return items.map((item, at) => {
    const titled = shared.has(pageOf(traits[at]!)) && identityOf(item).titled;
    return titled ? [titled] : keysOf(item);
  });
}

/** Tells the items of an `each` apart by a name where they have one, so that their other fields may be edited. */
export function namesOf(items: Json[]): string[] {
  for (const field of NAMING_FIELDS) {
    const names = items.map((item) => (isObject(item) ? textIn(item, field) : ''));
    if (names.every(Boolean) && new Set(names).size === names.length) return names;
  }
  return items.map(textOf);
}
