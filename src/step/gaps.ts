import { type Journal, turnOf } from './journal.ts';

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
