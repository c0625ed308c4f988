// A whole number that a double would round travels as its digits, in text. These hand one to a tool.
import type * as z from 'zod';
import { Fault } from '../errors.ts';
import { isObject, type Json, type JsonObject, leavesOf, rawJson } from '../json.ts';
import { isLongNumber } from '../numbers.ts';

const DIGITS = /^-?\d+$/;

export const isLongId = (value: unknown): value is string => isLongNumber(value) && DIGITS.test(value);

/** Its digits may not be those that were written. A round one, such as 1e18, is taken to be meant. */
export const mayBeRounded = (value: unknown): boolean =>
  typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER && /^-?\d{15,}[1-9]0*$/.test(String(value));

export function refuseRounded(args: JsonObject): void {
  const rounded = leavesOf(args).find(mayBeRounded);
  if (rounded !== undefined)
    throw new Fault(`A number near ${JSON.stringify(rounded)} is too long to be exact. Give its digits in quotes.`);
}

/** The schemas that `schema` may stand for, with its references followed. */
function choicesOf(schema: Json | undefined, root: JsonObject, seen = new Set<JsonObject>()): JsonObject[] {
  if (!isObject(schema) || seen.has(schema)) return [];
  seen.add(schema);
  const { $ref, anyOf, oneOf, allOf } = schema;
  const path = typeof $ref === 'string' && $ref.startsWith('#') ? $ref.split('/').slice(1) : undefined;
  const target = path?.reduce<Json | undefined>((within, key) => (within as JsonObject | undefined)?.[key], root);
  return [schema, ...[target, anyOf, oneOf, allOf].flat().flatMap((inner) => choicesOf(inner, root, seen))];
}

function memberOf(schema: JsonObject, key: string | number): (Json | undefined)[] {
  const { properties, patternProperties, additionalProperties, prefixItems, items } = schema;
  if (typeof key === 'number') return [[prefixItems, items].find(Array.isArray)?.[key] ?? items];
  if (isObject(properties) && Object.hasOwn(properties, key)) return [properties[key]];
  return [additionalProperties, ...Object.values(isObject(patternProperties) ? patternProperties : {})];
}

/** For JSON.stringify: each long number is bare where the JSON Schema wants a number and takes no text. */
export function withBareNumbers(args: JsonObject, root: JsonObject): Record<string, unknown> {
  function convert(value: Json, schemas: (Json | undefined)[]): unknown {
    const seen = new Set<JsonObject>();
    const choices = schemas.flatMap((schema) => choicesOf(schema, root, seen));
    const inner = (member: Json, key: string | number) =>
      convert(
        member,
        choices.flatMap((choice) => memberOf(choice, key)),
      );
    if (Array.isArray(value)) return value.map(inner);
    if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, inner(one, key)]));
    const types = choices.flatMap(({ type }) => type);
    const wantsNumber = (types.includes('integer') || types.includes('number')) && !types.includes('string');
    return wantsNumber && isLongNumber(value) && !/^-?0\d/.test(value) ? rawJson(value) : value;
  }
  return convert(args, [root]) as Record<string, unknown>;
}

/** What a zod type that refused this value would take in its place, with no digit lost. */
function exactlyAs(expected: string, value: unknown): bigint | number | undefined {
  if (expected === 'bigint' && (typeof value === 'string' || Number.isSafeInteger(value)))
    return DIGITS.test(String(value)) ? BigInt(value as string | number) : undefined;
  const isRound = isLongId(value) && String(Number(value)) === value && !mayBeRounded(Number(value));
  return expected === 'number' && isRound ? Number(value) : undefined;
}

/** Parses a user's tool's arguments. `z.bigint()` takes digits, and nothing gets a number that was rounded. */
export async function parseExactly<Input extends z.ZodObject>(input: Input, given: JsonObject) {
  refuseRounded(given);
  const args = structuredClone(given);
  let parsed = await input.safeParseAsync(args);
  let isChanged = false;
  for (const issue of parsed.error?.issues ?? []) {
    if (issue.code !== 'invalid_type') continue;
    type Holder = Record<PropertyKey, unknown> | undefined;
    const holder = issue.path.slice(0, -1).reduce<Holder>((within, key) => within?.[key] as Holder, args);
    const key = issue.path.at(-1)!;
    const exact = exactlyAs(issue.expected, holder?.[key]);
    if (exact !== undefined) [holder![key], isChanged] = [exact, true];
    else if (issue.expected === 'number' && isLongId(holder?.[key])) throw tooLong(holder[key]);
  }
  if (isChanged) parsed = await input.safeParseAsync(args);
  const numbers = new Set(leavesOf(parsed.data as Json));
  const coerced = leavesOf(args)
    .filter(isLongId)
    .find((text) => numbers.has(Number(text)) && exactlyAs('number', text) === undefined);
  if (coerced) throw tooLong(coerced);
  return parsed;
}

const tooLong = (digits: string) =>
  new Fault(`The tool takes ${digits} as a number, which would round it. Its input needs z.string() or z.bigint().`);
