// Apart from fields.ts, so that the CLI does not load the SDK.
import { jsonSchemaOutputFormat } from '@anthropic-ai/sdk/helpers/json-schema';
import { Fault, messageOf } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import type { Fields } from '../library/definition.ts';
import { objectSchemaOf } from './fields.ts';

/** One schema for the API's structured output. Constraints that the API refuses move into descriptions. */
export function outputSchema(fields: Fields): JsonObject | undefined {
  try {
    return jsonSchemaOutputFormat(objectSchemaOf(fields)).schema as JsonObject;
  } catch (error) {
    throw new Fault(`output: ${messageOf(error)}.`, 'bad_definitions');
  }
}

/** For a schema that the API's structured output cannot carry. */
export const describeOutput = (fields: Fields): string =>
  `Your final answer must be one JSON object, and nothing else, of this schema: ${JSON.stringify(objectSchemaOf(fields))}`;
