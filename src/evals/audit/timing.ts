// Seconds, from when nodes began and ended.
import { median } from 'simple-statistics';
import type { NodeView } from '../../tree/views.ts';
import { callsOf, type RunRecord } from '../records.ts';

/** The time in which any of these nodes was under way. */
function secondsCovered(nodes: NodeView[]): number {
  let [covered, until] = [0, 0];
  for (const { createdAt, endedAt } of nodes.toSorted((a, b) => a.createdAt - b.createdAt)) {
    covered += Math.max(0, (endedAt ?? 0) - Math.max(createdAt, until));
    until = Math.max(until, endedAt ?? 0);
  }
  return covered / 1000;
}

/** The time that a run spent on these nodes and not on their children. Unknown if it includes a person's reply. */
export function ownSeconds({ run, details }: RunRecord, nodes: NodeView[], children: NodeView[]): number | undefined {
  const asked = nodes.flatMap(({ id }) => details.get(id) ?? []).flatMap(callsOf);
  if (run.round > 1 || asked.some(({ tool }) => tool === 'AskUserQuestion')) return undefined;
  return Math.max(0, secondsCovered(nodes) - secondsCovered(children));
}

/** The median of those that are known, so that one slow call or late approval does not count. */
export function typical(values: (number | undefined)[]): number | undefined {
  const known = values.filter((value) => value !== undefined);
  return known.length ? median(known) : undefined;
}
