import { isObject, type Json, type JsonObject } from '../json.ts';

const words = (text: string) => new Set(text.split(/\s+/));

const HOLDS_ONE = words(`items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties
  propertyNames not if then else`);
const HOLDS_MANY = words(
  'properties patternProperties dependentSchemas $defs definitions anyOf oneOf allOf prefixItems',
);

/** The schemas directly within one, each with its path. */
export const innerSchemas = (schema: JsonObject): [string, Json][] =>
  Object.entries(schema).flatMap(([keyword, value]): [string, Json][] => {
    if (HOLDS_ONE.has(keyword)) return [[keyword, value]];
    const entries: [string, Json][] = Object.entries(value ?? {});
    if (keyword === 'dependencies') return entries.filter(([, inner]) => isObject(inner));
    return HOLDS_MANY.has(keyword) ? entries.map(([name, inner]) => [`${keyword}.${name}`, inner]) : [];
  });

/** A schema and all those within it, at any depth. References are not followed. */
export const allSchemas = (schema: Json): JsonObject[] =>
  isObject(schema) ? [schema, ...innerSchemas(schema).flatMap(([, inner]) => allSchemas(inner))] : [];

export const typesOf = ({ type = [] }: JsonObject): Json[] => (Array.isArray(type) ? type : [type]);

export const patternsIn = (schema: JsonObject): string[] =>
  allSchemas(schema).flatMap(({ pattern, patternProperties }) => [
    ...(typeof pattern === 'string' ? [pattern] : []),
    ...Object.keys(patternProperties ?? {}),
  ]);
