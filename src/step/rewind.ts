import type { StepCall } from '../library/definition.ts';
import type { Call } from './call.ts';
import { plannerOf } from './calls.ts';
import type { StepContext } from './context.ts';
import { openGaps } from './gaps.ts';
import { type Journal, readsFiles, turnOf } from './journal.ts';

function forgetResult(journal: Journal, call: string): void {
  journal.forget(`result:${call}`);
  journal.forget(`value:${call}`);
}

const meaningOf = (calls: StepCall[] = []) => JSON.stringify(calls.map(({ tool, args, when }) => [tool, args, when]));

/** Forgets the results from the first step that a mended file has changed. */
export function forgetChangedSteps(journal: Journal, former: StepCall[][], steps: StepCall[][]): void {
  const changed = former.findIndex((calls, turn) => meaningOf(calls) !== meaningOf(steps[turn]));
  if (changed < 0) return;
  for (const call of journal.ids('result')) if (turnOf(call) >= changed) forgetResult(journal, call);
}

/**
 * Takes a reopened node back to the first call that left something missing. What followed from that call is done again,
 * which is cheap: a child with the same task is the same node, and keeps its answer.
 */
export function rewind(step: StepContext, turns: Call[][]): void {
  const { job, journal, frame, link } = step;
  const flawed = Array.from(openGaps(journal).values(), ({ call }) => call);
  // Only a model can have dealt with an error.
  if (frame.agent.steps)
    flawed.push(...journal.results.flatMap(({ call, error }) => (error === undefined ? [] : [call])));
  if (job.outdated)
    flawed.push(...journal.ids('children'), ...journal.results.filter(readsFiles).map(({ call }) => call));
  const turn = flawed.reduce((first, call) => Math.min(first, turnOf(call)), Infinity);
  const redone = new Set(flawed);
  for (const call of journal.ids('result')) if (redone.has(call) || turnOf(call) > turn) forgetResult(journal, call);
  for (const later of journal.ids('turn').map(Number)) if (later > turn) journal.forget(`turn:${later}`);

  for (const { call, after } of plannerOf(step, true).plan(turns.slice(0, turn + 1))) {
    if (turnOf(call.id) !== turn || !after.some(({ id }) => redone.has(id))) continue;
    redone.add(call.id);
    forgetResult(journal, call.id);
  }
  // The calls without a result start their children again, which reopens the unfinished ones, and ask again.
  for (const call of journal.ids('children')) if (!journal.get(`result:${call}`)) journal.forget(`children:${call}`);
  for (const question of journal.ids('asked'))
    if (!journal.get(`answer:${question}`)) journal.forget(`asked:${question}`);
  journal.forget('ending');
  link.add({ kind: 'rewound' });
}
