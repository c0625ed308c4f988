// What a node's work lacks, by its record. This alone decides whether a node is whole.
import { hashOf } from '../hash.ts';
import type { Answered } from './answer.ts';
import type { Call } from './call.ts';
import type { Gap } from './entries.ts';
import { fieldsTaken } from './fields-used.ts';
import { byCall, type Journal, turnOf } from './journal.ts';

/** The key of the gap that a model's failed search leaves. Any search for the same message makes up for it. */
export const searchKey = ({ turns }: Journal, call: string): string => `WebSearch ${turns[turnOf(call)]?.heard}`;

type Gaps = ReadonlyMap<string, { call: string; gaps: Gap[] }>;

const gapsAmong = new WeakMap<Journal['withGaps'], Gaps>();

/** What failed and was not later made good, by key, oldest first. The same map until that changes. */
function openGaps(journal: Journal): Gaps {
  const known = gapsAmong.get(journal.withGaps);
  if (known) return known;
  const open = new Map<string, { call: string; gaps: Gap[] }>();
  for (const { call, gaps = [], mends = [] } of journal.withGaps) {
    for (const key of mends) open.delete(key);
    for (const [key, found] of Map.groupBy(gaps, (gap) => gap.key)) {
      open.set(key, { call: open.get(key)?.call ?? call, gaps: found });
    }
  }
  gapsAmong.set(journal.withGaps, open);
  return open;
}

type Flaws = ReadonlyMap<string, { call: string; gap: Gap }>;

const flawsAmong = new WeakMap<Journal['withGaps'], Flaws>();

/** All that a later success may make good, by key: the open gaps, and the uneven answers. */
export function openFlaws(journal: Journal): Flaws {
  if (flawsAmong.has(journal.withGaps)) return flawsAmong.get(journal.withGaps)!;
  const flaws = new Map<string, { call: string; gap: Gap }>();
  for (const { call, gaps = [], uneven, mends = [] } of journal.withGaps) {
    for (const key of mends) flaws.delete(key);
    for (const gap of [...gaps, ...(uneven?.rows.map((row) => row.gap) ?? [])]) flaws.set(gap.key, { call, gap });
  }
  flawsAmong.set(journal.withGaps, flaws);
  return flaws;
}

/** The open flaws of the earlier call that this one names in `replaces`. */
export function flawsNamed(journal: Journal, call: string, tool: string, name: unknown): Gap[] {
  if (typeof name !== 'string') return [];
  const flaws = Map.groupBy(openFlaws(journal).values(), (flaw) => flaw.call);
  const meant = journal.withGaps.findLast(
    (one) => one.name === name && one.tool === tool && flaws.has(one.call) && turnOf(one.call) < turnOf(call),
  );
  return meant ? flaws.get(meant.call)!.map(({ gap }) => gap) : [];
}

/**
 * The keys of the gaps that a call makes good by naming an earlier one. Of an `each`, those are the gaps of the `items`
 * that it did again, so that one success cannot stand for many failures.
 */
export function replacedBy(
  journal: Journal,
  call: string,
  tool: string,
  name: unknown,
  items: string[] = [],
): string[] {
  const gaps = flawsNamed(journal, call, tool, name);
  const done = new Set(items);
  return gaps.flatMap(({ key, item }) => (gaps.length === 1 || (item && done.has(item)) ? key : []));
}

/** Records the uneven answers that left a blank in this answer. One that is passed on as data would leave it later. */
export function noteBlanks(journal: Journal, calls: Call[], { answer, template = '', text }: Answered): void {
  const lists = journal.withGaps.flatMap(({ uneven }) => uneven ?? []);
  if (!lists.length) return;
  const isTaken = fieldsTaken(calls, template);
  const isPassedOn = text === undefined && typeof answer === 'object';
  const blanks = lists.flatMap(({ usual, rows }) =>
    rows.flatMap(({ gap, lacks }) => {
      const field = lacks.find((one) => isTaken(one) || (isPassedOn && usual.includes(one)));
      return field === undefined ? [] : [[gap.key, field] as const];
    }),
  );
  journal.put('blanks', { ...journal.get('blanks'), ...Object.fromEntries(blanks) });
}

/** All that a node's work lacks, with the call at fault. */
export function missingFrom(journal: Journal): { call: string; gap: Gap }[] {
  const open = openGaps(journal);
  const failed = open.values().flatMap(({ call, gaps }) => gaps.map((gap) => ({ call, gap })));
  const blanks = Object.entries(journal.get('blanks') ?? {}).flatMap(([key, field]) => {
    const flaw = open.has(key) ? undefined : openFlaws(journal).get(key);
    return flaw ? { ...flaw, gap: { ...flaw.gap, text: `${flaw.gap.text} gave no "${field}".` } } : [];
  });
  const searches = journal.results.filter(({ tool, error }) => tool === 'WebSearch' && error === undefined);
  const searched = new Set(searches.map(({ call }) => searchKey(journal, call)));
  return [...failed.filter(({ gap }) => !searched.has(gap.key)), ...blanks];
}

/** Each gap's call, with a hash of the gaps up to it. One reply may start thousands of children after as many gaps. */
const hashesOf = new WeakMap<Gaps, { call: string; hash: string }[]>();

/** The basis of a call's children: their parent's own, and the gaps that the calls before it left open. */
export function basisOf(journal: Journal, call: string, inherited: string): string {
  const open = openGaps(journal);
  if (!hashesOf.has(open)) {
    let hash = '';
    const hashes = Array.from(open, ([key, gap]) => {
      hash = hashOf(JSON.stringify([hash, key, gap.gaps.length]));
      return { call: gap.call, hash };
    });
    hashesOf.set(open, hashes);
  }
  const before = hashesOf.get(open)!.findLast((gap) => byCall(gap.call, call) < 0);
  return before ? hashOf(`${inherited} ${before.hash}`) : inherited;
}
