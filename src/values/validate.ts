// Checks a value against a JSON Schema.
import { format, type OutputUnit, Validator } from '@cfworker/json-schema';
import { type Json, type JsonObject, stringsIn, textOf } from '../json.ts';
import { compareNumbers, isLongNumber, isWhole } from '../numbers.ts';
import { matcherOf } from './pattern.ts';
import { allSchemas, patternsIn, typesOf } from './subschemas.ts';

type Check = (value: Json) => OutputUnit[];

// The library's own test takes exponential time.
format.url = (text) => /^(?:https?|ftp):\/\/\S+$/i.test(text) && URL.canParse(text);

/** The validator takes no engine for patterns and calls `new RegExp`, so that name means RE2 while it runs. */
function inLinearTime(patterns: string[], check: Check): Check {
  const matchers = new Map(patterns.map((source) => [source, { test: matcherOf(source) }]));
  const native = RegExp;
  const linear = new Proxy(native, {
    construct: (_, [source, flags]: [string, string]) => matchers.get(source) ?? new native(source, flags),
  });
  return (value) => {
    globalThis.RegExp = linear;
    try {
      return check(value);
    } finally {
      globalThis.RegExp = native;
    }
  };
}

function checkOf(schema: JsonObject): Check {
  const validator = new Validator(schema, '2020-12', true);
  const check: Check = (value) => validator.validate(value).errors;
  const patterns = patternsIn(schema);
  return patterns.length ? inLinearTime(patterns, check) : check;
}

const BOUNDS: Record<string, (text: string, bound: string) => boolean> = {
  minimum: (text, bound) => compareNumbers(text, bound) >= 0,
  maximum: (text, bound) => compareNumbers(text, bound) <= 0,
  exclusiveMinimum: (text, bound) => compareNumbers(text, bound) > 0,
  exclusiveMaximum: (text, bound) => compareNumbers(text, bound) < 0,
  multipleOf: (text, bound) =>
    /^-?\d+ [1-9]\d*$/.test(`${text} ${bound}`)
      ? BigInt(text) % BigInt(bound) === 0n
      : (Number(text) / Number(bound)) % 1 === 0,
};

/** A format is the validator's only way to take a test of our own. Its name shows in the error. */
function asFormat(name: string, test: (text: string) => boolean): JsonObject {
  format[name] ??= test;
  return { format: name };
}

/** Changes a schema so that, wherever it takes a number, it takes a long number within the same bounds. */
function admittingLongNumbers(root: JsonObject): JsonObject {
  for (const schema of allSchemas(root)) {
    const types = typesOf(schema);
    if (types.includes('string') || !(types.includes('number') || types.includes('integer'))) continue;
    const tests = Object.entries(BOUNDS).flatMap(([keyword, test]) => {
      const bound = textOf(schema[keyword] ?? '');
      return bound ? [asFormat(`${keyword} ${bound}`, (text) => test(text, bound))] : [];
    });
    if (!types.includes('number')) tests.push(asFormat('whole number', isWhole));
    schema.type = [...types, 'string'];
    schema.allOf = [...(Array.isArray(schema.allOf) ? schema.allOf : []), asFormat('number', isLongNumber), ...tests];
  }
  return root;
}

/** The validator writes on the schema that it is given, so each gets a copy. */
function checksOf(schema: JsonObject): Check {
  const plain = checkOf(structuredClone(schema));
  let wide: Check | undefined;
  return (value) => {
    const errors = plain(value);
    if (!errors.length || !stringsIn(value).some(isLongNumber)) return errors;
    return (wide ??= checkOf(admittingLongNumbers(structuredClone(schema))))(value);
  };
}

const checks = new WeakMap<JsonObject, Check>();

export function problemsOf(name: string, schema: JsonObject, value: Json): string[] {
  const check = checks.get(schema) ?? checksOf(schema);
  checks.set(schema, check);
  const errors = check(value);
  // Errors come from the outside in, and only the innermost name a cause.
  const isCause = (error: OutputUnit, place: number) =>
    error.keyword !== 'false' &&
    (errors[place + 1]?.keyword === 'false' ||
      !errors[place + 1]?.keywordLocation.startsWith(`${error.keywordLocation}/`));
  return errors
    .filter(isCause)
    .map(
      ({ instanceLocation, error }) => `${name}${decodeURI(instanceLocation.slice(1)).replaceAll('/', '.')}: ${error}`,
    )
    .concat(errors.length === 1 && errors[0]?.keyword === 'false' ? [`${name}: No value is allowed.`] : []);
}
