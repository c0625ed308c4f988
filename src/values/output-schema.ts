// Apart from fields.ts, so that the CLI does not load the SDK.
import { jsonSchemaOutputFormat } from '@anthropic-ai/sdk/helpers/json-schema';
import { isObject, type Json, type JsonObject } from '../json.ts';
import type { Fields } from '../library/definition.ts';
import { objectSchemaOf } from './fields.ts';
import { allSchemas, typesOf } from './subschemas.ts';

/** What the API allows in one request. */
const MOST_OPTIONAL = 24;
const MOST_UNIONS = 16;

/** The API refuses these, or would forbid keys and items that they allow. */
const NOT_CARRIED = `$ref $dynamicRef $defs allOf if patternProperties unevaluatedProperties propertyNames
  dependentSchemas dependentRequired dependencies prefixItems`.split(/\s+/);

const keysOf = ({ properties }: JsonObject) => Object.keys(properties ?? {});
const requiredOf = ({ required }: JsonObject) => (Array.isArray(required) ? required : []);
const isPrimitive = (value: Json) => typeof value !== 'object' || value === null;

/** The API allows an object no key but those that its schema lists. */
function listsItsKeys(schema: JsonObject): boolean {
  const { properties = {}, additionalProperties, minProperties = 0 } = schema;
  const keys = new Set<Json>(keysOf(schema));
  return (
    (additionalProperties === false || (additionalProperties === undefined && keys.size > 0)) &&
    requiredOf(schema).every((key) => keys.has(key)) &&
    Number(minProperties) <= keys.size &&
    Object.values(properties ?? {}).every(isCarried)
  );
}

/** Whether the API takes this schema, and still lets the model give all that it asks for. */
function isCarried(schema: Json | undefined): boolean {
  if (!isObject(schema) || NOT_CARRIED.some((keyword) => keyword in schema)) return false;
  const types = typesOf(schema);
  const choices = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices))
    return !types.includes('object') && !('properties' in schema || 'items' in schema) && choices.every(isCarried);
  const literals = schema.const === undefined ? schema.enum : [schema.const];
  if (Array.isArray(literals)) return literals.every(isPrimitive);
  if (types.includes('object') && !listsItsKeys(schema)) return false;
  return types.includes('array') ? isCarried(schema.items) : types.length > 0;
}

function fitsBudget(root: JsonObject): boolean {
  const schemas = allSchemas(root);
  const optional = schemas.flatMap((schema) => keysOf(schema).filter((key) => !requiredOf(schema).includes(key)));
  const unions = schemas.filter(({ anyOf, oneOf, type }) => anyOf ?? oneOf ?? Array.isArray(type));
  return optional.length <= MOST_OPTIONAL && unions.length <= MOST_UNIONS;
}

/**
 * One schema for the API's structured output, in which constraints that the API refuses move into descriptions.
 * Undefined where it cannot carry these fields.
 */
export function outputSchema(fields: Fields): JsonObject | undefined {
  const schema = objectSchemaOf(fields);
  return isCarried(schema) && fitsBudget(schema) ? (jsonSchemaOutputFormat(schema).schema as JsonObject) : undefined;
}

/** Asks in words for what `outputSchema` cannot. The schema is the last line. */
export function describeOutput(given: Fields): string {
  const fields = structuredClone(given);
  // A field's references start from that field.
  for (const [name, field] of Object.entries(fields)) {
    for (const schema of allSchemas(field)) {
      if (typeof schema.$ref === 'string')
        schema.$ref = schema.$ref.replace(/^#(?=\/|$)/, () => `#/properties/${name}`);
    }
  }
  return `Your final answer must be one JSON object, and nothing else, of this schema:\n${JSON.stringify(objectSchemaOf(fields))}`;
}
