import { Fault } from '../errors.ts';
import { isObject, textOf, type Json, type JsonObject } from '../json.ts';
import type { Fields } from '../library/definition.ts';
import { kindOf, listed } from './names.ts';
import { problemsOf } from './validate.ts';

const MAX_PROBLEMS = 10;

const isRequired = (schema: JsonObject) => !Object.hasOwn(schema, 'default');
const requiredOf = (fields: Fields) =>
  Object.entries(fields).flatMap(([name, schema]) => (isRequired(schema) ? [name] : []));

export const objectSchemaOf = (fields: Fields) => ({
  type: 'object' as const,
  properties: fields,
  required: requiredOf(fields),
});

/** A null stands for "not given" where there is a default, since that is what a template makes of a missing field. */
function givenOf(values: JsonObject, name: string, schema: JsonObject): Json | undefined {
  const value = Object.hasOwn(values, name) ? values[name] : undefined;
  return value === null && !isRequired(schema) && problemsOf(name, schema, null).length ? undefined : value;
}

const fieldProblems = (fields: Fields, values: JsonObject): string[] =>
  Object.entries(fields)
    .flatMap(([name, schema]) => {
      const value = givenOf(values, name, schema);
      if (value !== undefined) return problemsOf(name, schema, value);
      return isRequired(schema) ? [`${name}: Missing; give ${typeOf(schema)}.`] : [];
    })
    .slice(0, MAX_PROBLEMS);

/** The input with its defaults, checked. An agent that declares no input takes any. */
export function fillInput(fields: Fields, given: JsonObject): JsonObject {
  const declared = Object.keys(fields);
  if (!declared.length) return given;
  const unknown = Object.keys(given).filter((name) => !Object.hasOwn(fields, name));
  if (unknown.length) throw new Fault(`Unknown input: ${listed(unknown)}. Declared inputs: ${listed(declared)}.`);
  const problems = fieldProblems(fields, given);
  if (problems.length) throw new Fault(`Bad input. ${problems.join(' ')}`);
  return filled(fields, given);
}

function filled(fields: Fields, given: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(fields).map(([name, schema]) => {
      const value = givenOf(given, name, schema);
      return [name, value === undefined ? structuredClone(schema.default ?? null) : value];
    }),
  );
}

/** An answer with the defaults of the fields that it leaves out. */
export const withDefaults = (fields: Fields, answer: Json): Json =>
  isObject(answer) ? { ...answer, ...filled(fields, answer) } : answer;

/** What an item of `each` gives to a child's declared input. */
export function inputFromItem(fields: Fields, item: Json): JsonObject {
  if (isObject(item)) return Object.fromEntries(Object.entries(item).filter(([name]) => Object.hasOwn(fields, name)));
  const only = [Object.keys(fields), requiredOf(fields)].find((names) => names.length === 1)?.[0];
  return only === undefined ? {} : { [only]: item };
}

export const outputProblems = (fields: Fields, value: Json): string[] =>
  isObject(value)
    ? fieldProblems(fields, value)
    : [`The answer is ${kindOf(value)}; give a JSON object ${describeFields(fields)}.`];

function signatureOf(properties: JsonObject, required: Json[]): string {
  const fields = Object.entries(properties).map(
    ([name, schema]) => `${name}${required.includes(name) ? '' : '?'}: ${typeOf(schema)}`,
  );
  return `{${fields.join(', ')}}`;
}

function typeOf(schema: Json | undefined): string {
  if (!isObject(schema)) return 'any';
  const { type = 'any', items, properties, required, anyOf = schema.oneOf } = schema;
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (Array.isArray(anyOf)) return anyOf.map(typeOf).join(' | ');
  if (Array.isArray(type)) return type.map((one) => typeOf({ ...schema, type: one })).join(' | ');
  if (type === 'array') return typeOf(items).replace(/^[^{].* \| .*$/, '($&)') + '[]';
  if (type === 'object' && isObject(properties))
    return signatureOf(properties, Array.isArray(required) ? required : []);
  return textOf(type);
}

/** A compact signature, such as `{title: string, count?: integer}`. */
export const describeFields = (fields: Fields): string => signatureOf(fields, requiredOf(fields));
