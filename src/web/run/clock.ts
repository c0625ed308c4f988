// A run's own time, which stands still between its rounds.
import type { Round } from '../../tree/views.ts';

/** Gives, for any moment, how long the run had worked by then. */
export type Clock = (time: number) => number;

export function clockOf(createdAt: number, rounds: Round[] = []): Clock {
  const pauses = rounds.flatMap(({ startedAt: to }, at) => {
    const from = rounds[at - 1]?.endedAt;
    return from && to ? [{ from, to }] : [];
  });
  return (time) =>
    pauses.reduce((left, { from, to }) => left - Math.max(0, Math.min(time, to) - from), time - createdAt);
}
