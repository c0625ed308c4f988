import { hashOf } from '../hash.ts';
import { byCall, type Journal, turnOf } from './journal.ts';

/** The first turn since the person last spoke. What went wrong before it belongs to an answer already given. */
export function startOfExchange(journal: Journal): number {
  const { turns } = journal;
  return turns.findLastIndex(({ heard }) => heard !== turns.at(-1)?.heard) + 1;
}

/** What failed and was not later repeated with success, by key. */
export function openGaps(journal: Journal): Map<string, { call: string; texts: string[] }> {
  const start = startOfExchange(journal);
  const open = new Map<string, { call: string; texts: string[] }>();
  for (const { call, gaps = [], mends = [] } of journal.results) {
    if (turnOf(call) < start) continue;
    for (const key of mends) open.delete(key);
    for (const [key, found] of Map.groupBy(gaps, (gap) => gap.key)) {
      open.set(key, { call: open.get(key)?.call ?? call, texts: found.map(({ text }) => text) });
    }
  }
  return open;
}

/** One reply may start thousands of children, with no result in between. */
const gapsAmong = new WeakMap<Journal['results'], ReturnType<typeof openGaps>>();

/** The basis of a call's children: their parent's own, and the gaps that the calls before it left open. */
export function basisOf(journal: Journal, call: string, inherited: string): string {
  if (!gapsAmong.has(journal.results)) gapsAmong.set(journal.results, openGaps(journal));
  const before = [...gapsAmong.get(journal.results)!].filter(([, gap]) => byCall(gap.call, call) < 0);
  return before.length
    ? hashOf(JSON.stringify([inherited, before.map(([key, { texts }]) => [key, texts.length])]))
    : inherited;
}
