// When a schedule is due. Times are milliseconds since the epoch.
import { Cron } from 'croner';
import type { Schedule } from '../library/definition.ts';

type Timing = Pick<Schedule, 'cron' | 'timezone'>;

/** Occurrences that have had no run, from the first of them to just before `until`. */
interface Gap {
  from: number;
  until: number;
  /** Ticks have come back to it, so they are not merely late. */
  entered: boolean;
}

/** How far one timing has been dealt with. */
interface Progress {
  /** The minute from which it counts. */
  first: number;
  /** The occurrence after the latest that had a run. */
  upcoming: number;
  /** What ticks jumped over. After an outage no tick falls there again, but after a tick with a wrong date all do. */
  gaps: Gap[];
}

export type Known = Record<string, Progress>;

export const MINUTE = 60_000;
/** A tick that is further behind than this is not late: the one before it was ahead. */
const LATEST_TICK = 60 * MINUTE;
const MOST_GAPS = 32;

const nameOf = ({ cron, timezone }: Timing) => `${cron} ${timezone}`;

/** Under this rule `30 2,14 * * *`, like `30 2 * * *`, is neither skipped nor doubled when the clocks change. */
const cronOf = ({ cron, timezone }: Timing) => new Cron(cron, { timezone, fixedTimeRule: 'no-wildcard' });

export const nextAfter = (timing: Timing, time: number): number => cronOf(timing).nextRun(new Date(time))!.getTime();

const latestBy = (timing: Timing, time: number): number =>
  cronOf(timing)
    .previousRuns(1, new Date(time + 1000))[0]!
    .getTime();

const firstFrom = (timing: Timing, minute: number) => nextAfter(timing, minute - 1000);

/** A timing that is new counts from the present minute, as does one that was first seen under a wrong date. */
function counting(timing: Timing, known: Progress | undefined, minute: number): Progress {
  if (!known) return { first: minute, upcoming: firstFrom(timing, minute), gaps: [] };
  if (minute >= known.first - LATEST_TICK) return known;
  const gap = { from: firstFrom(timing, minute), until: firstFrom(timing, known.first), entered: true };
  return { ...known, first: minute, gaps: [...known.gaps, gap] };
}

const endOf = ({ until, entered }: Gap) => until - (entered ? 0 : LATEST_TICK);

/** What this minute's tick starts, if anything, and the progress once it has. */
function advance(timing: Timing, { first, upcoming, gaps }: Progress, minute: number) {
  const gap = gaps.find((one) => one.from <= minute && minute < endOf(one));
  const since = gap?.from ?? upcoming;
  if (minute < since) return undefined;
  const [at, next] = [latestBy(timing, minute), nextAfter(timing, minute)];
  const left = [
    ...gaps.filter((other) => other !== gap),
    { from: since, until: at, entered: false },
    ...(gap ? [{ from: next, until: gap.until, entered: true }] : []),
  ].filter((one) => one.from < endOf(one));
  return { at, since, after: { first, upcoming: gap ? upcoming : next, gaps: left.slice(-MOST_GAPS) } };
}

export interface Reckoning {
  /** The occurrence to start a run for. It stands for any that got none `since` then. */
  due: { at: number; since: number; timezone: string } | undefined;
  /** What to remember until that run has started, and once it has. */
  before: Known;
  after: Known;
}

/** Of timings that fall together, the first gives the run its zone. */
export function reckon(timings: Timing[], known: Known, now: number): Reckoning {
  const minute = now - (now % MINUTE);
  const reckoning: Reckoning = { due: undefined, before: {}, after: {} };
  for (const timing of timings) {
    const name = nameOf(timing);
    const before = (reckoning.before[name] = counting(timing, known[name], minute));
    const started = advance(timing, before, minute);
    reckoning.after[name] = started?.after ?? before;
    if (!started) continue;
    const { due } = reckoning;
    const latest = due && due.at >= started.at ? due : { at: started.at, timezone: timing.timezone };
    reckoning.due = { ...latest, since: Math.min(started.since, due?.since ?? Infinity) };
  }
  return reckoning;
}
