import { Fault } from '../errors.ts';
import { plainCount, startOf } from '../format.ts';
import { isObject, textOf, type Json } from '../json.ts';
import { fieldsOf, listed } from './names.ts';

/** CJK text takes about a token for each three bytes, and other text less. */
export const BYTES_PER_TOKEN = 3;
export const PAGE_BYTES = 8000 * BYTES_PER_TOKEN;
/** Longer lines are read as several. At three bytes a character, one always fits a page. */
const LINE_CHARACTERS = 2000;

const encoder = new TextEncoder();
const bytesOf = (text: string) => encoder.encode(text).length;
export const clip = (text: string, bytes: number) =>
  text.slice(0, encoder.encodeInto(text, new Uint8Array(Math.max(0, Math.floor(bytes)))).read);
const fits = (text: string, bytes: number) => text.length <= bytes && bytesOf(text) <= bytes;
const shorten = (text: string, bytes: number) => (fits(text, bytes) ? text : `${clip(text, bytes - 3)}…`);
const readCall = (name: string, offset: number) =>
  `Read {file_path: ${JSON.stringify(name)}, offset: ${offset}, limit: 100}`;

/** A one-line summary. */
export function headOf(value: Json, maxChars: number): string {
  const text = Array.isArray(value)
    ? [plainCount(value.length, 'item'), ...value.slice(0, 1).map(textOf)].join(': ')
    : textOf(value);
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length <= maxChars ? line : `${startOf(line, maxChars - 1)}…`.slice(0, maxChars);
}

function linesOf(value: Json): string[] {
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 1);
  return text.split(/\r?\n/).flatMap((line) => {
    const parts = [];
    let at = 0;
    do {
      const part = line.length - at <= LINE_CHARACTERS ? line.slice(at) : startOf(line.slice(at), LINE_CHARACTERS);
      parts.push(part);
      at += part.length;
    } while (at < line.length);
    return parts;
  });
}

/** As many rows, from the first, as fit. */
function fitting<T>(sources: T[], bytes: number, rowOf: (source: T, place: number) => string): string[] {
  const rows: string[] = [];
  let left = bytes;
  for (const source of sources) {
    const row = rowOf(source, rows.length);
    if (!fits(row, left - 1)) break;
    left -= bytesOf(row) + 1;
    rows.push(row);
  }
  return rows;
}

/** A long link costs many tokens and tells little; it travels by name. */
const withoutLongLinks = (text: string) => text.replace(/(https?:\/\/[^\s/"]{1,80}\/)[^\s"]{80,}/g, '$1…');

/** One line of about `bytes`, in which short fields leave their room to long ones. */
function brief(value: Json, bytes: number): string {
  const line = (inner: Json) => withoutLongLinks(startOf(textOf(inner), bytes + 2000)).replace(/\s+/g, ' ');
  if (!isObject(value)) return shorten(line(value), bytes);
  const fields = Object.entries(value)
    .slice(0, 40)
    .filter(([, inner]) => inner !== null && inner !== '')
    .map(([key, inner]) => `${key}: ${line(inner)}`);
  const sizes = fields.map(bytesOf).sort((a, b) => a - b);
  let left = bytes - 3 * (fields.length - 1);
  let share = left;
  for (const [place, size] of sizes.entries()) {
    share = left / (sizes.length - place);
    if (size > share) break;
    left -= size;
  }
  return shorten(fields.map((field) => shorten(field, Math.max(share, 90))).join(' | '), bytes);
}

function previewList(name: string, items: Json[], bytes: number): string {
  const footer = (shown: number) =>
    `[${shown < items.length ? `Cut after ${shown}` : 'In brief'}. ${readCall(name, shown < items.length ? shown : 0)}]`;
  const room = bytes - bytesOf(footer(items.length - 1)) - 2;
  const fields = fieldsOf(items);
  const header = shorten(
    `List of ${items.length}${fields.length ? `; fields: ${listed(fields)}` : ''}`,
    Math.min(room, 600),
  );
  const left = room - bytesOf(header);
  const each = Math.min(left - 8, Math.max(240, left / items.length - 8));
  const rows = each < 16 ? [] : fitting(items, left, (item, place) => `${place}. ${brief(item, each)}`);
  return [header, ...rows, footer(rows.length)].join('\n');
}

function previewText(name: string, value: Json, bytes: number): string {
  const lines = linesOf(value);
  const footer = (line: number) => `[Cut; ${plainCount(lines.length, 'line')} in all. ${readCall(name, line)}]`;
  const room = bytes - bytesOf(footer(lines.length)) - 1;
  if (isObject(value)) return `${brief(value, room)}\n${footer(1)}`;
  const head = clip(textOf(value), room);
  return `${head}\n${footer(linesOf(head).length)}`;
}

/** What a model sees of a stored result. */
export function preview(name: string, value: Json, maxTokens = 2000): string {
  const bytes = maxTokens * BYTES_PER_TOKEN;
  const whole = textOf(value);
  if (!Array.isArray(value)) return fits(whole, bytes) ? whole : previewText(name, value, bytes);
  // Past a few items, positions matter: `pick` takes them.
  if (value.length <= 3 && fits(whole, bytes) && withoutLongLinks(whole) === whole) return whole;
  const header = `List of ${value.length}`;
  const rows = fitting(value, bytes - header.length, (item, place) => `${place}. ${JSON.stringify(item)}`);
  const numbered = [header, ...rows].join('\n');
  return rows.length === value.length && withoutLongLinks(numbered) === numbered
    ? numbered
    : previewList(name, value, bytes);
}

/**
 * A list's items from position `offset`, or a text's lines from line `offset`. An item too long for a page is read as
 * `NAME.POSITION`, so the caller must `resolve` the name as a path.
 */
export function readPart(
  name: string,
  value: Json,
  { offset, limit }: { offset?: number; limit?: number } = {},
): string {
  const isList = Array.isArray(value);
  const [units, first, noun] = isList ? ([value, 0, 'item'] as const) : ([linesOf(value), 1, 'line'] as const);
  if (limit !== undefined && limit < 1) throw new Fault('limit must be 1 or more.');
  if (!units.length) return `${name} is an empty list.`;
  const from = Math.max(first, Math.floor(offset ?? first));
  const last = units.length - 1 + first;
  if (from > last)
    throw new Fault(`${name} has ${plainCount(units.length, noun)}, so offset runs from ${first} to ${last}.`);

  const rows = fitting<Json>(units.slice(from - first).slice(0, limit), PAGE_BYTES, (unit, place) => {
    const number = from + place;
    if (!isList) return `${number}\t${textOf(unit)}`;
    const json = JSON.stringify(unit);
    if (fits(json, PAGE_BYTES - 100)) return `${number}. ${json}`;
    return `${number}. ${brief(unit, 1000)} [Cut. ${readCall(`${name}.${number}`, Array.isArray(unit) ? 0 : 1)}]`;
  });
  const next = from + rows.length;
  return [
    ...rows,
    ...(next > last ? [] : [`[${plainCount(last - next + 1, `more ${noun}`)}. ${readCall(name, next)}]`]),
  ].join('\n');
}
