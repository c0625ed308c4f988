import type { JsonObject } from '../json.ts';
import { type ArgumentsOf, CALLS } from '../library/calls.ts';
import type { Tool } from '../step/call.ts';
import { resolve } from '../values/names.ts';
import { select } from '../values/select.ts';

export const selectTool: Tool<ArgumentsOf<'Select'>> = {
  description: 'Makes one list from stored lists. Options apply in the order given here.',
  schema: CALLS.Select,
  names: ['from'],
  async run({ from, match = [], where, ...options }, { scope }) {
    const lists = [from].flat().map((name) => resolve(name, scope));
    const chosen = { ...options, match: [match].flat(), where: where as JsonObject | undefined };
    return { value: await select(lists, chosen, { now: Date.now() }) };
  },
};
