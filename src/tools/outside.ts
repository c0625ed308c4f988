// What MCP tools and users' own have in common.
import type Anthropic from '@anthropic-ai/sdk';
import type { JsonObject } from '../json.ts';

export const LONGEST_CALL_MS = 5 * 60_000;

export const withoutName = ({ as: _name, ...args }: JsonObject): JsonObject => args;

/** Not plain `replaces`, which a tool may have for its own. */
export const REPLACES = 'edaha_replaces';

/** Lets a model name the result, as it can with any tool, and the failed call that this one replaces. */
export const withName = (schema: Anthropic.Tool.InputSchema): Anthropic.Tool.InputSchema => ({
  ...schema,
  properties: { as: { type: 'string' }, [REPLACES]: { type: 'string' }, ...(schema.properties as object) },
});

export const ownArguments = ({ [REPLACES]: _replaced, ...args }: JsonObject): JsonObject => args;
