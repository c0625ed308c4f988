// A lane is a node's place in the tree, in terms that last from run to run. A model's wording does not.
import { hashOf } from '../hash.ts';
import { isObject, type Json } from '../json.ts';
import type { CallContext } from '../step/call.ts';
import { namesOf } from './identity.ts';
import { ANY_ITEM, keysWithin } from './sightings.ts';

/** Which call of which agent this is. */
export const laneOf = ({ step, name, lenient }: CallContext, ...more: Json[]): string =>
  hashOf(JSON.stringify([step.job.lane, step.job.agent, lenient ? '' : name, more]));

/** One for each item, or one for a call without `each`. */
export function lanesBelow(call: CallContext, input: unknown, items: Json[] | undefined): string[] {
  const given = call.lenient && isObject(input) ? input : null;
  return items ? namesOf(items).map((name) => laneOf(call, name)) : [laneOf(call, given)];
}

/** The keys of the items that a child was given. A model may have retyped them. */
export function keysGiven({ scope, lenient }: CallContext, item: Json | undefined): string[] {
  if (item !== undefined) return keysWithin(item);
  const { prompt: _prompt, input = null, ...results } = scope;
  const named = Object.values(results);
  return [...keysWithin([input, ...named]), ...(lenient && !named.length ? [ANY_ITEM] : [])];
}
