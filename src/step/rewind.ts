import type { StepCall } from '../library/definition.ts';
import { ROOT } from '../tree/state.ts';
import type { Call } from './call.ts';
import { plannerOf } from './calls.ts';
import type { StepContext } from './context.ts';
import { missingFrom } from './gaps.ts';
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

/** The calls to do again, as they left something missing. */
function flawedCalls({ job, journal, frame }: StepContext): string[] {
  // A message goes on from where things stand, and what is missing stays so.
  if (job.node === ROOT && job.isMessage) return [];
  const missing = missingFrom(journal);
  journal.forget('blanks');
  const unusable = new Set(missing.flatMap(({ gap }) => (gap.unusable ? gap.key : [])));
  for (const key of unusable) journal.put(`again:${key}`, (journal.get(`again:${key}`) ?? 0) + 1);
  const flawed = missing.map(({ call }) => call);
  // Only a model can have dealt with an error.
  const errors = frame.agent.steps ? journal.results.filter(({ error }) => error !== undefined) : [];
  const reads = job.outdated
    ? [...journal.ids('children'), ...journal.results.filter(readsFiles).map(({ call }) => call)]
    : [];
  return [...flawed, ...errors.map(({ call }) => call), ...reads];
}

function forgetAfter(journal: Journal, turn: number): void {
  for (const call of journal.ids('result')) if (turnOf(call) > turn) forgetResult(journal, call);
  for (const later of journal.ids('turn').map(Number)) if (later > turn) journal.forget(`turn:${later}`);
}

/** Forgets the turns that followed from a message which the run has withdrawn. */
export function forgetWithdrawn(journal: Journal): void {
  const first = journal.turns.findIndex(({ heard }) => heard > 0 && journal.get(`message:${heard}`) === undefined);
  if (first >= 0) forgetAfter(journal, first - 1);
}

/**
 * Takes a reopened node back to the first call that left something missing. What followed from that call is done again,
 * which is cheap: a child with the same task is the same node, and keeps its answer. Effects stay on the run's record.
 */
export function rewind(step: StepContext, turns: Call[][]): void {
  const { journal, link } = step;
  const redone = new Set(flawedCalls(step));
  const turn = redone.values().reduce((first, call) => Math.min(first, turnOf(call)), Infinity);
  for (const call of redone) forgetResult(journal, call);
  forgetAfter(journal, turn);
  for (const { call, after } of plannerOf(step, true).plan(turns.slice(0, turn + 1))) {
    if (turnOf(call.id) !== turn || !after.some(({ id }) => redone.has(id))) continue;
    redone.add(call.id);
    forgetResult(journal, call.id);
  }
  // The calls without a result start their children again, which reopens the unfinished ones, and ask again.
  const unsettled = journal.ids('children').filter((call) => !journal.get(`result:${call}`));
  const children = unsettled.flatMap((call) => journal.get(`children:${call}`)!);
  for (const call of unsettled) {
    journal.forget(`children:${call}`);
    journal.forget(`assigned:${call}`);
  }
  for (const question of journal.ids('asked'))
    if (!journal.get(`answer:${question}`)) journal.forget(`asked:${question}`);
  journal.forget('ending');
  link.add({ kind: 'detach', children });
  link.add({ kind: 'rewound', kept: journal.ids('result') });
}

/** A message may countermand what was under way, so the model hears it before any of that goes on. */
export function interrupt({ job, journal }: StepContext, calls: Call[]): void {
  for (const { id, tool, name } of calls.filter((call) => !journal.get(`result:${call.id}`))) {
    const error = `${tool} had not finished when the run stopped.`;
    // What the person cancelled is not missing.
    journal.put(`result:${id}`, { tool, name, error, gaps: job.wasCancelled ? [] : [{ key: id, text: error }] });
  }
}
