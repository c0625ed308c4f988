// Runs the calls that have no result yet, as far as they can go in one step.
import { Fault, isFault } from '../errors.ts';
import { type JsonObject, textOf } from '../json.ts';
import { toolFor } from '../tools/index.ts';
import { ownArguments, REPLACES } from '../tools/outside.ts';
import type { Wait } from '../tree/messages.ts';
import { ALL_NAMES, isName, type Scope, TIME_ZONE } from '../values/names.ts';
import { holds, renderValue } from '../values/template.ts';
import { type Call, isBackground, PARKED, type Produced, type Tool } from './call.ts';
import type { StepContext } from './context.ts';
import type { Result } from './entries.ts';
import { fieldsTaken } from './fields-used.ts';
import { openFlaws } from './gaps.ts';
import { runGuarded } from './guards.ts';
import { turnOf } from './journal.ts';
import { type Planned, Planner } from './order.ts';
import { storeResult, valuesOf } from './stored.ts';

const LONGEST_ERROR = 2000;

/** `afresh` plans as if no call had a result. */
export function plannerOf(step: StepContext, afresh = false): Planner {
  return new Planner({
    byModel: !step.frame.agent.steps,
    toolOf: (call) => toolFor(step, call.tool),
    resultOf: (call) => (afresh ? undefined : step.journal.get(`result:${call.id}`)),
  });
}

export async function scopeOf(step: StepContext, uses: Map<string, Call>): Promise<Scope> {
  const values = await valuesOf(
    step,
    Array.from(uses.values(), ({ id }) => id),
  );
  return {
    ...step.task,
    ...Object.fromEntries(uses.keys().map((name, at) => [name, values[at] ?? null])),
    [TIME_ZONE]: step.job.options.timezone,
    [ALL_NAMES]: () => step.journal.results.flatMap(({ name, error }) => (error === undefined ? [name] : [])),
  };
}

function argumentsOf({ args }: Call, tool: Tool, scope: Scope, byModel: boolean): JsonObject {
  const isLiteral = (key: string) => byModel || tool.templates?.includes(key);
  const rendered = Object.entries(args).map(([key, value]) => [
    key,
    isLiteral(key) ? value : renderValue(value, scope),
  ]);
  return Object.fromEntries(rendered);
}

/** A model must hear of a list with uneven answers before it can finish with it. */
function isUnevenAndUnread({ journal }: StepContext, list: Call, finishing: Call): boolean {
  const { uneven, gaps = [] } = journal.get(`result:${list.id}`) ?? {};
  const isUnread = turnOf(list.id) === turnOf(finishing.id);
  if (!isUnread) return false;
  const isTaken = fieldsTaken([], textOf(finishing.args.template ?? ''));
  const matters = (field: string) => uneven!.usual.includes(field) || isTaken(field);
  return gaps.some(({ unusable }) => unusable) || Boolean(uneven?.rows.some(({ lacks }) => lacks.some(matters)));
}

async function attempt(step: StepContext, { call, uses, after }: Planned): Promise<Produced | Pick<Result, 'skipped'>> {
  const lenient = !step.frame.agent.steps;
  const needed = call.tool === 'Return' ? after : [...uses.values()];
  const failed = needed.find(({ id, optional }) => !optional && step.journal.get(`result:${id}`)?.error !== undefined);
  if (failed) throw new Fault(`Held back, because ${failed.name} (${failed.tool}) failed.`);
  const uneven = lenient && call.tool === 'Return' && after.find((one) => isUnevenAndUnread(step, one, call));
  if (uneven) throw new Fault(`Held back, because an answer in ${uneven.name} lacks a field that is expected of it.`);
  const scope = await scopeOf(step, uses);
  if (call.when !== undefined && !holds(call.when, scope)) return { skipped: true };
  const tool = toolFor(step, call.tool);
  if (!tool) throw new Fault(`You have no tool named ${call.tool}.`);
  if (!isName(call.name) || call.name === 'prompt') {
    throw new Fault(`"${call.name}" cannot name a result. Use letters, digits and _, and not input, item or prompt.`);
  }
  const args = argumentsOf(call, tool, scope, lenient);
  const context = {
    step,
    id: call.id,
    name: call.name,
    scope,
    lenient,
    replaces: args[tool.outside ? REPLACES : 'replaces'],
  };
  return runGuarded(call.tool, tool, tool.outside ? ownArguments(args) : args, context);
}

/** Says whether the call now has a result. */
async function settleCall(step: StepContext, planned: Planned, gaps: ReadonlyMap<string, unknown>): Promise<boolean> {
  const { id, tool, name } = planned.call;
  try {
    const result: Result = { tool, name, ...(await attempt(step, planned)) };
    const mends = result.mends?.filter((key) => gaps.has(key));
    storeResult(step, id, { ...result, mends: mends?.length ? mends : undefined });
  } catch (error) {
    if (error === PARKED) return false;
    if (!isFault(error) || step.signal.aborted) throw error;
    storeResult(step, id, { tool, name, error: error.message.slice(0, LONGEST_ERROR).toWellFormed() });
  } finally {
    step.link.flushSoon();
  }
  return true;
}

/** Runs a step's calls, each once. A call that parks stays parked until the next step. */
export function callRunner(step: StepContext) {
  /** For each call, the parked calls that keep it from a result. */
  const blockers = new Map<Call, Promise<string[]>>();
  const eager = new Set<string>();
  const parkedFor = async (calls: Call[]) => [
    ...new Set((await Promise.all(calls.map(async (call) => blockers.get(call) ?? []))).flat()),
  ];
  const waitFor = async (calls: Call[]): Promise<Wait | undefined> => {
    const parked = await parkedFor(calls);
    return parked.length ? { calls: parked, eager: [...eager] } : undefined;
  };

  return {
    /** Gives the wait for those calls that the node cannot go on without. */
    async run(pending: Planned[]): Promise<Wait | undefined> {
      if (!pending.length) return undefined;
      const gaps = openFlaws(step.journal);
      const run = async (planned: Planned): Promise<string[]> => {
        const parked = await parkedFor(planned.after);
        if (!parked.length) return (await settleCall(step, planned, gaps)) ? [] : [planned.call.id];
        if (planned.call.tool !== 'Return') for (const id of parked) eager.add(id);
        return parked;
      };
      for (const planned of pending) blockers.set(planned.call, run(planned));
      const calls = pending.map(({ call }) => call);
      const running = calls.map((call) => blockers.get(call)!);
      // An error must not end the step while other calls can still record what they did.
      await Promise.allSettled(running);
      await Promise.all(running);
      return waitFor(calls.filter((call) => !isBackground(call)));
    },
    /** The wait for those too that it started in the background. */
    waitForAll: () => waitFor([...blockers.keys()]),
  };
}
