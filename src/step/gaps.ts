import { hashOf } from '../hash.ts';
import { byCall, type Journal, turnOf } from './journal.ts';

/** The first turn since the person last spoke. What went wrong before it belongs to an answer already given. */
function startOfExchange(journal: Journal): number {
  const { turns } = journal;
  return turns.findLastIndex(({ heard }) => heard !== turns.at(-1)?.heard) + 1;
}

type Gaps = ReadonlyMap<string, { call: string; texts: string[] }>;

const gapsAmong = new WeakMap<Journal['withGaps'], { start: number; open: Gaps }>();

/** What failed and was not later repeated with success, by key, oldest first. The same map until that changes. */
export function openGaps(journal: Journal): Gaps {
  const start = startOfExchange(journal);
  const known = gapsAmong.get(journal.withGaps);
  if (known?.start === start) return known.open;
  const open = new Map<string, { call: string; texts: string[] }>();
  for (const { call, gaps = [], mends = [] } of journal.withGaps) {
    if (turnOf(call) < start) continue;
    for (const key of mends) open.delete(key);
    for (const [key, found] of Map.groupBy(gaps, (gap) => gap.key)) {
      open.set(key, { call: open.get(key)?.call ?? call, texts: found.map(({ text }) => text) });
    }
  }
  gapsAmong.set(journal.withGaps, { start, open });
  return open;
}

/** Each gap's call, with a hash of the gaps up to it. One reply may start thousands of children after as many gaps. */
const hashesOf = new WeakMap<Gaps, { call: string; hash: string }[]>();

/** The basis of a call's children: their parent's own, and the gaps that the calls before it left open. */
export function basisOf(journal: Journal, call: string, inherited: string): string {
  const open = openGaps(journal);
  if (!hashesOf.has(open)) {
    let hash = '';
    const hashes = Array.from(open, ([key, gap]) => {
      hash = hashOf(JSON.stringify([hash, key, gap.texts.length]));
      return { call: gap.call, hash };
    });
    hashesOf.set(open, hashes);
  }
  const before = hashesOf.get(open)!.findLast((gap) => byCall(gap.call, call) < 0);
  return before ? hashOf(`${inherited} ${before.hash}`) : inherited;
}
