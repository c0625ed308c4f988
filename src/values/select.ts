import { Fault } from '../errors.ts';
import { textOf, type Json, type JsonObject } from '../json.ts';
import { compare, compareNumbers, isNumeric } from '../numbers.ts';
import { secondsOf } from './duration.ts';
import { canonicalLink } from './links.ts';
import { fieldOf, kindOf, requireField } from './names.ts';
import { folded, testOf } from './where.ts';

export interface SelectOptions {
  match?: string[];
  where?: JsonObject;
  since?: string;
  limit_each?: number;
  pick?: number[];
  unique?: string;
  unseen?: boolean;
  sort?: string;
  limit?: number;
}

interface Surroundings {
  /** Milliseconds since 1970. */
  now: number;
  dropSeen?: (items: Json[]) => Promise<Json[]>;
}

/** One list from several. A null, as a skipped step leaves, is an empty list. */
export async function select(lists: Json[], options: SelectOptions, { now, dropSeen }: Surroundings): Promise<Json[]> {
  const { match = [], where = {}, since, limit_each, pick, unique, unseen, sort, limit } = options;
  const sources = lists.map(asList);
  const all = sources.flatMap((list) => list);
  const words = match.map((word) => folded(word.trim())).filter(Boolean);
  const sortField = sort?.replace(/^-/, '');

  if (words.length && !all.some(searchedText)) requireField(all, 'title', 'match reads title and description');
  for (const field of Object.keys(where)) requireField(all, field, 'where');
  if (since) requireField(all, 'published', 'since');
  if (unique) requireField(all, unique, 'unique');
  if (sortField) requireField(all, sortField, 'sort');
  requireCount('limit_each', limit_each);
  requireCount('limit', limit);

  const meets = testOf(where);
  const earliest = since ? now - secondsOf(since) * 1000 : undefined;
  const keeps = (item: Json) => mentions(item, words) && meets(item) && !isOlder(item, earliest);
  let items = sources.flatMap((list) => list.filter(keeps).slice(0, limit_each));
  if (pick) items = picked(items, pick);
  if (unique) items = distinct(items, unique);
  if (unseen && dropSeen) items = await dropSeen(items);
  if (sortField) items = sorted(items, sortField, sort === sortField ? 1 : -1);
  return items.slice(0, limit);
}

function asList(value: Json, position: number): Json[] {
  if (value === null || Array.isArray(value)) return value ?? [];
  throw new Fault(
    `from: entry ${position + 1} is ${kindOf(value)}, not a list. Name a list, or a path such as NAME.FIELD.`,
  );
}

function requireCount(name: string, count: number | undefined): void {
  if (count === undefined || (Number.isInteger(count) && count >= 0)) return;
  throw new Fault(`${name} must be a whole number from 0, not ${JSON.stringify(count)}.`);
}

function searchedText(item: Json): string {
  if (typeof item === 'string') return item;
  return ['title', 'description']
    .map((field) => textOf(fieldOf(item, field) ?? ''))
    .join('\n')
    .trim();
}

function mentions(item: Json, words: string[]): boolean {
  if (!words.length) return true;
  const text = folded(searchedText(item));
  return words.some((word) => text.includes(word));
}

/** An item with no date is not known to be old. Dropping it would make a feed without dates read as no news. */
const isOlder = (item: Json, earliest?: number) =>
  earliest !== undefined && Date.parse(textOf(fieldOf(item, 'published') ?? '')) < earliest;

const picked = (items: Json[], positions: number[]) =>
  positions.map((position) => {
    const item = items[position];
    if (item !== undefined) return item;
    throw new Fault(
      `pick: no position ${position} among ${items.length} items. Positions count from 0, after filters.`,
    );
  });

function distinct(items: Json[], field: string): Json[] {
  const seen = new Set<string>();
  return items.filter((item) => {
    const text = textOf(fieldOf(item, field) ?? '');
    const key = canonicalLink(text);
    return !text || (!seen.has(key) && seen.add(key));
  });
}

function sorted(items: Json[], field: string, direction: number): Json[] {
  const rows = items.map((item) => ({
    item,
    text: textOf(fieldOf(item, field) ?? '')
      .trim()
      .toLowerCase(),
  }));
  const present = rows.filter((row) => row.text);
  const order = present.every((row) => isNumeric(row.text)) ? compareNumbers : compare;
  present.sort((a, b) => direction * order(a.text, b.text));
  return [...present, ...rows.filter((row) => !row.text)].map((row) => row.item);
}
