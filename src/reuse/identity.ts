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

/** `each` gives a scalar back as `{item}`, with a receipt or an error. Any other `item` is a field like the rest. */
const isWrapped = (item: JsonObject) => 'receipt' in item || 'error' in item || Object.keys(item).length === 1;

function traitsOf(given: Json, isAnyItemALink = false) {
  const item = isObject(given) ? given : { item: given };
  return {
    link: plainLink(textIn(item, 'link', 'url', ...(isAnyItemALink || isWrapped(item) ? ['item'] : []))),
    id: textIn(item, 'id'),
    title: textIn(item, 'title', 'name', 'description'),
    source: textIn(item, 'source'),
    published: textIn(item, 'published'),
  };
}

type Traits = ReturnType<typeof traitsOf>;

const keyOf = (...parts: Json[]) => hashOf(JSON.stringify(parts));

/** The keys by which to look the item up, and one more that tells it from others with its link. */
function identityOf(item: Json, { link, id, title, source, published }: Traits): { keys: Keys; titled?: string } {
  if (!link) return { keys: [id ? keyOf('id', id) : title ? keyOf(title, source, published) : keyOf('whole', item)] };
  if (!title) return { keys: [keyOf(link)] };
  if (AGGREGATOR.test(link)) return { keys: [keyOf(link), keyOf(title, source, published.slice(0, 10))] };
  return { keys: [keyOf(link)], titled: keyOf(link, title) };
}

export function keysOf(item: Json, traits = traitsOf(item)): Keys {
  const { keys, titled } = identityOf(item, traits);
  return titled ? [...keys, titled] : keys;
}

/** Some feeds give all their items one link, such as the front page. Those go by their titles too. */
export function keysAmong(items: Json[], traits = items.map((item) => traitsOf(item))): Keys[] {
  const pageOf = ({ link, source }: Traits) => `${link} ${source}`;
  const groups = [...Map.groupBy(traits, pageOf)];
  const shared = new Set(
    groups.flatMap(([page, all]) => (all.some(({ title }) => title !== all[0]!.title) ? page : [])),
  );
  return items.map((item, at) => {
    const titled = shared.has(pageOf(traits[at]!)) && identityOf(item, traits[at]!).titled;
    return titled ? [titled] : keysOf(item, traits[at]);
  });
}

/** The keys under which marks of format 1 know these items. */
export const formerKeysAmong = (items: Json[]): Keys[] =>
  keysAmong(
    items,
    items.map((item) => traitsOf(item, true)),
  );

/** Tells the items of an `each` apart by a name where they have one, so that their other fields may be edited. */
export function namesOf(items: Json[]): string[] {
  for (const field of NAMING_FIELDS) {
    const names = items.map((item) => (isObject(item) ? textIn(item, field) : ''));
    if (names.every(Boolean) && new Set(names).size === names.length) return names;
  }
  return items.map(textOf);
}
