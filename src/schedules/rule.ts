// When a schedule is due. Times are milliseconds since the epoch.
import { Cron } from 'croner';
import type { Schedule } from '../library/definition.ts';

type Timing = Pick<Schedule, 'cron' | 'timezone'>;

/** For each timing, the first occurrence that has not been dealt with. */
export type Upcoming = Record<string, number>;

export const MINUTE = 60_000;

const nameOf = ({ cron, timezone }: Timing) => `${cron} ${timezone}`;

/** Under this rule `30 2,14 * * *`, like `30 2 * * *`, is neither skipped nor doubled when the clocks change. */
const cronOf = ({ cron, timezone }: Timing) => new Cron(cron, { timezone, fixedTimeRule: 'no-wildcard' });

export const nextAfter = (timing: Timing, time: number): number => cronOf(timing).nextRun(new Date(time))!.getTime();

const latestBy = (timing: Timing, time: number): number =>
  cronOf(timing)
    .previousRuns(1, new Date(time + 1000))[0]!
    .getTime();

export interface Reckoning {
  /** The occurrence to start a run for. It stands for any earlier ones that got none. */
  due: number | undefined;
  /** What to remember until that run has started, and once it has. */
  before: Upcoming;
  after: Upcoming;
}

/** A timing that is new counts from the present minute. */
export function reckon(timings: Timing[], known: Upcoming, now: number): Reckoning {
  const minute = now - (now % MINUTE);
  const reckoning: Reckoning = { due: undefined, before: {}, after: {} };
  for (const timing of timings) {
    const name = nameOf(timing);
    const upcoming = (reckoning.before[name] = known[name] ?? nextAfter(timing, minute - 1000));
    const isDue = upcoming <= minute;
    reckoning.after[name] = isDue ? nextAfter(timing, minute) : upcoming;
    if (isDue) reckoning.due = Math.max(reckoning.due ?? 0, latestBy(timing, minute));
  }
  return reckoning;
}
