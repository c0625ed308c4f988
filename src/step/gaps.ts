// What a node's work lacks, by its record. This alone decides whether a node is whole.
import { hashOf } from '../hash.ts';
import type { Gap, Result } from './entries.ts';
import { byCall, type Journal, turnOf } from './journal.ts';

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
  if (typeof name !== 'string') return [];
  const flaws = ({ gaps = [], lacking = {} }: Result) => [...gaps, ...Object.values(lacking).flat()];
  const meant = journal.withGaps.findLast(
    (one) => one.name === name && one.tool === tool && flaws(one).length && turnOf(one.call) < turnOf(call),
  );
  const open = mendableKeys(journal);
  const gaps = meant ? flaws(meant).filter(({ key }) => open.has(key)) : [];
  const keys = new Set(gaps.map(({ key }) => key));
  if (keys.size === 1) return [...keys];
  const done = new Set(items);
  return gaps.flatMap(({ key, item }) => (item && done.has(item) ? key : []));
}

const escaped = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

/** Whether templates print a field of a list's items with no condition or default for the items that lack it. */
function printsBlank(templates: string, field: string): boolean {
  const use = `(?:\\.${escaped(field)}(?![\\p{L}\\p{N}_])|\\[["']${escaped(field)}["']\\])`;
  const guard = `\\{%-?\\s*(?:if|unless|elsif|case)\\b[^%]*${use}|${use}\\s*\\|\\s*default\\b`;
  return new RegExp(use, 'u').test(templates) && !new RegExp(guard, 'u').test(templates);
}

/** The answers that these templates would print blanks for, unless a later call has made them good. */
function blanksIn(journal: Journal, templates: string): { call: string; gap: Gap }[] {
  const blanks = new Map<string, { call: string; gap: Gap }>();
  for (const { call, lacking = {}, mends = [] } of journal.withGaps) {
    for (const key of mends) blanks.delete(key);
    for (const [field, gaps] of Object.entries(lacking)) {
      if (printsBlank(templates, field)) for (const gap of gaps) blanks.set(gap.key, { call, gap });
    }
  }
  return [...blanks.values()];
}

/** All that a node's answer lacks, with the call at fault. `templates` are those that went into the answer. */
export function missingFrom(journal: Journal, templates: string): { call: string; gap: Gap }[] {
  const failed = openGaps(journal)
    .values()
    .flatMap(({ call, gaps }) => gaps.map((gap) => ({ call, gap })));
  return [...failed, ...blanksIn(journal, templates)];
}

/** The keys that a success may make good. */
export function mendableKeys(journal: Journal): Set<string> {
  const lacking = journal.withGaps.flatMap((result) => Object.values(result.lacking ?? {}).flat());
  return new Set([...openGaps(journal).keys(), ...lacking.map(({ key }) => key)]);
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
