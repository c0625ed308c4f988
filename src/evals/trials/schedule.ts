// Which trials are left, and when each may start.
import type { Case } from '../cases/schema.ts';
import type { Folder } from './folder.ts';
import type { Row, Trial } from './row.ts';
import { type Bench, runsOf, runTrial } from './trial.ts';

/** After this many unscored trials in a row, the rest would go the same way. */
const PATIENCE = 3;

export const total = (numbers: Iterable<number>): number => [...numbers].reduce((sum, one) => sum + one, 0);

/** What a folder's runs have cost, with the whole budget of each that is still open. */
export const committed = ({ accounts }: Folder): number => total(accounts.values().map(({ usd }) => usd));

/** The most that a trial can add to that. */
export const needOf = (folder: Folder, trial: Trial): number =>
  total(runsOf(folder, trial).map(({ key, budget }) => (folder.accounts.has(key) ? 0 : budget)));

const hasBegun = (folder: Folder, trial: Trial): boolean => folder.accounts.has(runsOf(folder, trial)[0].key);

/** Those already begun come first. The rest go round the cases, so that an early stop leaves them level. */
export function trialsLeft(folder: Folder, cases: Case[], reps: number): Trial[] {
  const done = new Set(folder.rows.map(({ prompt_id, rep }) => `${prompt_id} ${rep}`));
  const all = Array.from({ length: reps }, (_, rep) => cases.map((script) => ({ script, rep }))).flat();
  const left = all.filter(({ script, rep }) => !done.has(`${script.id} ${rep}`));
  const { begun = [], fresh = [] } = Object.groupBy(left, (trial) => (hasBegun(folder, trial) ? 'begun' : 'fresh'));
  return [...begun, ...fresh];
}

interface Pace {
  parallel: number;
  ceiling: number;
  /** No trial starts after it. */
  signal: AbortSignal;
  hear: (trial: Trial, outcome: Row | string) => void;
}

/**
 * A trial starts only when its whole budget fits under the ceiling, so none is cut short by the others' spending and
 * then blamed for it. Says what stopped it early, if anything.
 */
export async function runTrials(bench: Bench, trials: Trial[], { parallel, ceiling, signal, hear }: Pace) {
  const { folder } = bench;
  const running = new Set<Promise<void>>();
  const costOf = (keys: string[]) => total(keys.map((key) => folder.accounts.get(key)?.usd ?? 0));
  let promised = committed(folder);
  let unscored = 0;

  async function attend(trial: Trial, need: number): Promise<void> {
    const keys = runsOf(folder, trial).map(({ key }) => key);
    const most = costOf(keys) + need;
    promised += need;
    const outcome = await runTrial(bench, trial);
    promised += costOf(keys) - most;
    unscored = typeof outcome === 'string' ? unscored + 1 : 0;
    hear(trial, outcome);
  }

  try {
    for (const trial of trials) {
      const need = needOf(folder, trial);
      const fits = () => need === 0 || promised + need <= ceiling + 1e-9;
      while (running.size >= parallel || (running.size > 0 && !fits())) await Promise.race(running);
      if (signal.aborted) return 'interrupted';
      if (unscored >= PATIENCE) return 'outage';
      if (!fits()) return 'ceiling';
      const attended: Promise<void> = attend(trial, need).then(() => void running.delete(attended));
      running.add(attended);
    }
    return undefined;
  } finally {
    // The others are paid for, so they are recorded before an error ends the command.
    await Promise.allSettled(running);
    await Promise.all(running);
  }
}
