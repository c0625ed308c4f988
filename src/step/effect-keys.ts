// What makes one call of an outside tool the same as another. These are stored: change them only with a migration.
import { hashOf } from '../hash.ts';
import { isObject, type Json, type JsonObject } from '../json.ts';
import { withoutName } from '../tools/outside.ts';
import type { EffectReport } from '../tree/messages.ts';
import { headOf } from '../values/preview.ts';
import type { Produced } from './call.ts';

const LONGEST_SHOWN = 1000;

export const canonical = (args: JsonObject): string =>
  JSON.stringify(withoutName(args), (_key, value: Json) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );

/** `place` tells a node's like calls apart. */
export const idempotencyKey = (run: string, node: string, tool: string, place: string, args: JsonObject): string =>
  `${run}-${hashOf(`${node} ${tool} ${place} ${canonical(args)}`)}`;

export const callHash = (tool: string, args: JsonObject): string => hashOf(`${tool} ${canonical(args)}`);

/** With no result, nobody knows whether the call took effect. */
export const effectOf = (tool: string, args: JsonObject, result?: Produced): Omit<EffectReport, 'key' | 'call'> => ({
  hash: callHash(tool, args),
  tool,
  args: headOf(canonical(args), LONGEST_SHOWN),
  outcome: result ? headOf(result.value ?? null, LONGEST_SHOWN) : null,
});
