// A lane is a node's place in the tree, in terms that last from run to run. A model's wording does not.
import { hashOf } from '../hash.ts';
import { isObject, type Json } from '../json.ts';
import { compare } from '../numbers.ts';
import type { CallContext } from '../step/call.ts';
import type { StepContext } from '../step/context.ts';
import { ROOT } from '../tree/state.ts';
import { namesOf } from './identity.ts';
import { ANY_ITEM, keysWithin } from './sightings.ts';

/** Parts a place from the root's input that it is for. */
const FOR_INPUT = '~';
const DATE = /^\d{4}-\d\d-\d\d/;

/** What tells this run's subject from another's. Lists, objects and dates are its material, and change from run to run. */
function subjectOf({ task, frame }: StepContext): string {
  const chosen = Object.entries(task.input).filter(
    ([name, value]) =>
      typeof value !== 'object' && !DATE.test(String(value)) && value !== frame.agent.input[name]?.default,
  );
  return chosen.length ? FOR_INPUT + hashOf(JSON.stringify(chosen.toSorted(([a], [b]) => compare(a, b)))) : '';
}

/** A lane whatever the root's input, as marks of format 1 have it. */
export const placeIn = (lane: string): string => lane.split(FOR_INPUT)[0]!;

/** A node's own, which a skill that it forks shares. */
export const laneAt = (step: StepContext): string => (step.job.node === ROOT ? subjectOf(step) : step.job.lane);

/** Which call of which agent this is. */
export function laneOf({ step, name, lenient }: CallContext, ...more: Json[]): string {
  const lane = laneAt(step);
  const place = placeIn(lane);
  return hashOf(JSON.stringify([place, step.job.agent, lenient ? '' : name, more])) + lane.slice(place.length);
}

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
