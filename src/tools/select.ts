import { Fault, isFault } from '../errors.ts';
import { addressOf } from '../fetch/faults.ts';
import { someOf } from '../format.ts';
import { isObject, type Json, type JsonObject } from '../json.ts';
import { type ArgumentsOf, CALLS } from '../library/calls.ts';
import { formerKeysAmong, keysAmong } from '../reuse/identity.ts';
import { laneOf, placeIn } from '../reuse/lanes.ts';
import { together, type Sighting } from '../reuse/sightings.ts';
import { claimUnseen } from '../reuse/unseen.ts';
import type { CallContext, Tool } from '../step/call.ts';
import { mayBeReused } from '../tree/state.ts';
import { resolve, rootOf } from '../values/names.ts';
import { select } from '../values/select.ts';

/** Where a fetch gave no items, that is the likely cause of a field or a list that is not there. */
function notAFeed(name: string, { step, scope }: CallContext): string[] {
  const { tool, sources = [] } = step.journal.results.findLast((result) => result.name === name) ?? {};
  const documents = [scope[name] ?? []].flat();
  if (tool !== 'WebFetch' || !documents.length) return [];
  const addresses = someOf([...new Set(sources.map(addressOf))], 3);
  if (documents.every((one) => typeof one === 'string'))
    return [`${addresses} answered with a web page or text, not a feed.`];
  const holdsItems = documents.some((one) => isObject(one) && 'title' in one && 'link' in one);
  return holdsItems || documents.length !== sources.length ? [] : [`${addresses} answered with JSON, not a feed.`];
}

export const selectTool: Tool<ArgumentsOf<'Select'>> = {
  description: 'Makes one list from stored lists. Options apply in the order given here.',
  schema: CALLS.Select,
  names: ['from'],
  async run({ from, match = [], where, ...options }, call) {
    const { env, job } = call.step;
    let reached: Sighting[] = [];
    const dropSeen = async (items: Json[]) => {
      if (!mayBeReused(job.options)) return items;
      const lane = laneOf(call);
      const sightings = keysAmong(items).map((keys): Sighting => [lane, ...keys]);
      const former = formerKeysAmong(items).map((keys): Sighting => [placeIn(lane), ...keys]);
      const granted = await claimUnseen(env, job, sightings, former);
      reached = sightings.filter((_, at) => granted[at]);
      return items.filter((_, at) => granted[at]);
    };
    const names = [from].flat();
    const chosen = { ...options, match: [match].flat(), where: where as JsonObject | undefined };
    try {
      const lists = names.map((name) => resolve(name, call.scope));
      const value = await select(lists, chosen, { now: Date.now(), dropSeen });
      return { value, sightings: together([{ reached, failed: [] }]) };
    } catch (error) {
      if (!isFault(error)) throw error;
      throw new Fault([...names.flatMap((name) => notAFeed(rootOf(name), call)), error.message].join(' '), error.code);
    }
  },
};
