import { Fault, messageOf } from './errors.ts';
import { readNumber } from './numbers.ts';

export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Text as it is; any other value as JSON. */
export const textOf = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** Whatever within a value is neither a list nor an object, in order. No depth overflows it. */
export function leavesOf(value: Json | undefined): Json[] {
  const leaves: Json[] = [];
  const pending = [value];
  while (pending.length) {
    const next = pending.pop();
    if (typeof next === 'object' && next) for (const inner of Object.values(next).reverse()) pending.push(inner);
    else if (next !== undefined) leaves.push(next);
  }
  return leaves;
}

export const stringsIn = (value: Json | undefined): string[] =>
  leavesOf(value).filter((leaf) => typeof leaf === 'string');

/** A copy with each text changed, at any depth. Keys stay, unless `changeKey` is given. */
export function mapTexts(value: Json, change: (text: string) => Json, changeKey = (key: string) => key): Json {
  const inner = (member: Json) => mapTexts(member, change, changeKey);
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map(inner);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [changeKey(key), inner(member)]));
}

const MAX_JSON_DEPTH = 100;

/** Counts brackets outside strings, so that a deep text is refused before anything is built from it. */
function nestsTooDeep(text: string): boolean {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length && depth <= MAX_JSON_DEPTH; at++) {
    const character = text[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === '\\' ? 1 : 0;
    else if (character === '[' || character === '{') depth++;
    else if (character === ']' || character === '}') depth--;
  }
  return depth > MAX_JSON_DEPTH;
}

/** Most texts hold no long number, and are read faster without a reviver. */
const MAYBE_LONG_NUMBER = /(?:^|[:,[])\s*-?(?:[\d.]{16}|[\d.]+e[+-]?\d{3})/i;

const keepDigits = (_key: string, value: unknown, { source = '' }: { source?: string } = {}) =>
  typeof value === 'number' ? readNumber(source) : value;

/**
 * Reads all JSON that comes from outside. A number that a double would change, such as a long id, stays as its text.
 * Throws a Fault: `invalid` for text that is not JSON, `too_large` for nesting that would overflow a later walk.
 */
export function parseJson(text: string): Json {
  if (nestsTooDeep(text)) throw new Fault(`the JSON is nested more than ${MAX_JSON_DEPTH} levels deep`, 'too_large');
  try {
    return JSON.parse(text, MAYBE_LONG_NUMBER.test(text) ? keepDigits : undefined);
  } catch (error) {
    throw new Fault(`the text is not valid JSON (${messageOf(error)})`);
  }
}

/** `JSON.stringify` writes this text as it is, so that a long number keeps its digits. */
export const rawJson = (text: string) => (JSON as JSON & { rawJSON(text: string): unknown }).rawJSON(text);
