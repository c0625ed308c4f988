// What MCP tools and users' own have in common.
import type Anthropic from '@anthropic-ai/sdk';
import type { JsonObject } from '../json.ts';

export const LONGEST_CALL_MS = 5 * 60_000;

export const withoutName = ({ as: _name, ...args }: JsonObject): JsonObject => args;

/** Lets a model name the result, as it can with any tool. */
export const withName = (schema: Anthropic.Tool.InputSchema): Anthropic.Tool.InputSchema => ({
  ...schema,
  properties: { as: { type: 'string' }, ...(schema.properties as object) },
});
