import type { Json, JsonObject } from '../json.ts';
import { type ArgumentsOf, CALLS } from '../library/calls.ts';
import { keysAmong } from '../reuse/identity.ts';
import { laneOf } from '../reuse/lanes.ts';
import { seenBy } from '../reuse/seen.ts';
import { together, type Sighting } from '../reuse/sightings.ts';
import type { Tool } from '../step/call.ts';
import { mayBeReused } from '../tree/state.ts';
import { resolve } from '../values/names.ts';
import { select } from '../values/select.ts';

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
      reached = keysAmong(items).map((keys) => [lane, ...keys]);
      const areNew = await seenBy(env, job.root).areNew(reached, job.run);
      return items.filter((_, at) => areNew[at]);
    };
    const lists = [from].flat().map((name) => resolve(name, call.scope));
    const chosen = { ...options, match: [match].flat(), where: where as JsonObject | undefined };
    const value = await select(lists, chosen, { now: Date.now(), dropSeen });
    return { value, sightings: together([{ reached, failed: [] }]) };
  },
};
