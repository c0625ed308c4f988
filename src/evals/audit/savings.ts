// What a change should save in a run that it touches.
import { mean, sum } from 'simple-statistics';
import type { RunRecord } from '../records.ts';
import { type Hop, runsOf } from './hops.ts';
import { ownSeconds, typical } from './timing.ts';

export interface Saving {
  calls: number;
  seconds: number | undefined;
}

/** A hop that goes takes its briefing and its retelling with it. A briefing that shares its reply saves only one. */
export function savingOfHops(hops: Hop[]): Saving {
  const calls = sum(hops.map(({ alone, last }) => (alone && !last ? 2 : 1))) / runsOf(hops).size;
  const perCall = typical(hops.map(({ secondsPerCall }) => secondsPerCall));
  return { calls, seconds: perCall && perCall * calls };
}

/** All of an agent's own calls. Its tools still take their time, so the seconds are the most that it can save. */
export function savingOfPin(agent: string, records: RunRecord[]): Saving {
  const runs = records.map((record) => {
    const nodes = record.run.nodes.filter((node) => node.agent === agent);
    const ids = new Set(nodes.map(({ id }) => id));
    const children = record.run.nodes.filter(({ parent }) => parent !== null && ids.has(parent));
    return { calls: sum(nodes.map(({ usage }) => usage.calls)), seconds: ownSeconds(record, nodes, children) };
  });
  return { calls: mean(runs.map(({ calls }) => calls)), seconds: typical(runs.map(({ seconds }) => seconds)) };
}
