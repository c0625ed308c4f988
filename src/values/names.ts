import { Fault } from '../errors.ts';
import { someOf } from '../format.ts';
import { isObject, type Json } from '../json.ts';

/** A scope loads only the results that are used. Under this key it can name all that exist. */
export const ALL_NAMES = Symbol('all names');

/** Under this key a scope has its run's time zone. */
export const TIME_ZONE = Symbol('time zone');

/** Stored results by name. */
export type Scope = Record<string, Json> & { [ALL_NAMES]?: () => string[]; [TIME_ZONE]?: string };

/** Names that edaha gives, then words that Liquid would not read as names. */
const RESERVED = new Set('input item true false nil null empty blank and or not contains forloop __proto__'.split(' '));
const MAX_LISTED = 40;

export const isName = (text: string): boolean =>
  /^[\p{L}_][\p{L}\p{M}\p{N}_-]{0,63}$/u.test(text) && !RESERVED.has(text);

const stepsOf = (path: string) =>
  path
    .trim()
    .replace(/\[(\d+|\*)\]/g, '.$1')
    .split('.');

export const rootOf = (path: string): string => stepsOf(path)[0] ?? '';

export const listed = (names: string[]): string => someOf(names, MAX_LISTED) || 'none';

export function unknownName(name: string, scope: Scope): Fault {
  const known = new Set([...Object.keys(scope), ...(scope[ALL_NAMES]?.() ?? [])]);
  known.delete(name);
  return new Fault(`Unknown name "${name}". Known names: ${listed([...known])}.`);
}

export const fieldsOf = (items: Json[]): string[] => [
  ...new Set(items.flatMap((item) => (isObject(item) ? Object.keys(item) : []))),
];

export function kindOf(value: Json): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (isObject(value)) return 'an object';
  return typeof value === 'string' ? 'text' : `a ${typeof value}`;
}

function childOf(value: Json | undefined, key: string): Json | undefined {
  if (Array.isArray(value)) return /^\d+$/.test(key) ? value[Number(key)] : undefined;
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** A field, or a dotted path of fields, of one item. */
export function fieldOf(item: Json, path: string): Json | undefined {
  const own = childOf(item, path);
  return own === undefined ? path.split('.').reduce<Json | undefined>(childOf, item) : own;
}

/** Refuses a field that no item has, as it is most likely misspelt. Items that failed prove nothing. */
export function requireField(items: Json[], field: string, place: string): void {
  if (['error', 'missing'].includes(field) || items.some((item) => fieldOf(item, field) !== undefined)) return;
  const sound = items.filter((item) => fieldOf(item, 'error') === undefined);
  if (sound.length) throw new Fault(`${place}: no item has the field "${field}". Fields: ${listed(fieldsOf(sound))}.`);
}

function noSuchStep(value: Json, at: string, step: string): Fault {
  const hint = Array.isArray(value)
    ? `Give a position from 0, or ${at}.*.FIELD.`
    : `Fields: ${listed(fieldsOf([value]))}.`;
  return new Fault(`${at} is ${kindOf(value)} and has no "${step}". ${hint}`);
}

/** The value at a path such as `input.feeds`, `a.0.b` or `reviews.*.findings`. */
export function resolve(path: string, scope: Scope): Json {
  const [root = '', ...steps] = stepsOf(path);
  let value = childOf(scope, root);
  if (value === undefined) throw unknownName(root, scope);
  for (const [index, step] of steps.entries()) {
    const inner: Json | undefined = step === '*' ? membersOf(value) : childOf(value, step);
    if (inner === undefined) throw noSuchStep(value, [root, ...steps.slice(0, index)].join('.'), step);
    if (step === '*' && Array.isArray(inner)) return gather(inner, steps.slice(index + 1), path);
    value = inner;
  }
  return value;
}

const membersOf = (value: Json) => (typeof value === 'object' && value ? Object.values(value) : undefined);

function gather(items: Json[], steps: string[], path: string): Json[] {
  const present = (found: Json[]) => found.filter((item) => item !== null);
  const follow = (found: Json[], step: string) => {
    if (step === '*') return present(found.flatMap((item) => membersOf(item) ?? []));
    // A position past the end of every list is no slip.
    if (!/^\d+$/.test(step)) requireField(found, step, path);
    return present(found.map((item) => childOf(item, step) ?? null));
  };
  return steps.reduce(follow, present(items)).flatMap((item) => item);
}
