// What a parent gets from its children: answers and receipts, never transcripts.
import { isDeepStrictEqual } from 'node:util';
import { someOf } from '../format.ts';
import { isObject, type Json, type JsonObject } from '../json.ts';
import { keysGiven } from '../reuse/lanes.ts';
import { together } from '../reuse/sightings.ts';
import type { CallContext, Produced } from '../step/call.ts';
import type { Attempt, Gathered } from '../step/children.ts';
import type { Gap } from '../step/entries.ts';
import { replacedBy } from '../step/gaps.ts';
import { turnOf } from '../step/journal.ts';
import { describeReceipts } from '../step/receipt.ts';
import { kindOf } from '../values/names.ts';
import { headOf } from '../values/preview.ts';
import { itemHashOf, ownFields } from './each.ts';
import { describeLeftovers } from './leftovers.ts';

const RUNTIME_FIELDS = ['answer', 'receipt', 'error', 'missing'];
const FAILURES_SHOWN = 3;

/** How an item fared. `unusable` says that its child answered, and to no use. */
interface Fate extends Attempt {
  item?: Json | undefined;
  error?: string | undefined;
  unusable?: true;
}

function errorOf({ refused, ending }: Attempt): string | undefined {
  if (refused !== undefined) return refused;
  if (!ending) return 'It was refused: the run has met its limit on nodes.';
  return ending.status === 'done' ? undefined : (ending.error ?? 'It was stopped.');
}

const nameOf = (agent: string, { label }: Attempt) => `${agent}${label && ` (${label})`}`;

function gapOf({ key, item }: Fate, text: string): Gap {
  return { key, text, item: item === undefined ? undefined : itemHashOf(item) };
}

function gapsOf(call: CallContext, agent: string, fate: Fate): Gap[] {
  const { item, ending, error, unusable } = fate;
  // With no child, the same files and limits refuse it again.
  const final = !unusable && (ending ? ending.final : true);
  if (error === undefined) return (ending?.gaps ?? []).map((text) => ({ ...gapOf(fate, text), final }));
  return [{ ...gapOf(fate, `${nameOf(agent, fate)} failed: ${error}`), items: keysGiven(call, item), final, unusable }];
}

/** What the parent is told beside the answers, and what it passes up. */
async function reportOn(call: CallContext, { agent, note }: Gathered, fates: Fate[], counts = '', ...more: string[]) {
  const endings = fates.flatMap(({ ending }) => ending ?? []);
  const missing = endings.flatMap(({ gaps = [] }) => gaps);
  const gaps = fates.flatMap((fate) => gapsOf(call, agent, fate));
  const remarks = fates.flatMap((fate) =>
    fate.ending?.remark ? `${nameOf(agent, fate)} also said: ${fate.ending.remark}` : [],
  );
  // Only a model can make use of what a failed child left.
  const failed = call.lenient ? endings.filter(({ status }) => status !== 'done').slice(0, FAILURES_SHOWN) : [];
  const lines = [
    endings.length > 0 && `Receipt: ${counts}${describeReceipts(endings.map(({ receipt }) => receipt))}`,
    missing.length > 0 && `Missing below: ${headOf(missing.slice(0, FAILURES_SHOWN).join(' '), 600)}`,
    ...more,
    headOf(remarks.join(' '), 2000),
    ...(await Promise.all(failed.map(({ id }) => describeLeftovers(call.step, id)))),
    call.lenient && gaps.length > 0 && `To try again with another prompt or input, give replaces: "${call.name}".`,
    note,
  ];
  const footnotes = endings.flatMap((ending) => ending.footnotes ?? []);
  return {
    note: lines.filter(Boolean).join('\n'),
    ...(gaps.length > 0 && { gaps }),
    ...(footnotes.length > 0 && { footnotes }),
    ...(remarks.length > 0 && { remarks }),
  };
}

/** For a call whose input its agent refused. No child was started, so it is a slip, which a later reply may correct. */
export const slipKey = (agent: string, turn: number): string => `slip ${agent} ${turn}`;

/** A child's failure is made good only by the same task, or by a call that names it. */
function mendedBy({ step, id, replaces, lenient }: CallContext, agent: string, done: Fate[]): string[] {
  if (!done.length) return [];
  const slips = lenient ? Array.from({ length: turnOf(id) }, (_, turn) => slipKey(agent, turn)) : [];
  const items = replaces ? done.flatMap(({ item }) => (item === undefined ? [] : itemHashOf(item))) : [];
  return [...done.map(({ key }) => key), ...slips, ...replacedBy(step.journal, id, 'Agent', replaces, items)];
}

export async function gatherOne(call: CallContext, gathered: Gathered): Promise<Produced> {
  const attempt = gathered.each[0]!;
  const fate = { ...attempt, error: errorOf(attempt) };
  const about = await reportOn(call, gathered, [fate]);
  if (fate.error !== undefined) return { ...about, error: about.gaps![0]!.text };
  const { answer = null, sightings } = attempt.ending ?? {};
  return { ...about, value: answer, mends: mendedBy(call, gathered.agent, [fate]), sightings };
}

/** Where the runtime needs the name of one of the item's fields, the whole item is kept as `item`. */
function joined(fields: JsonObject, added: JsonObject): JsonObject {
  const { answer: _displaced, ...rest } = fields;
  const displaces = ['answer', ...Object.keys(added)].some((key) => RUNTIME_FIELDS.includes(key) && key in fields);
  return { ...rest, ...(displaces && { item: fields }), ...added };
}

const addedBy = ({ ending }: Attempt) =>
  Object.entries(isObject(ending?.answer) ? ending.answer : {}).filter(([key]) => !RUNTIME_FIELDS.includes(key));

/** The fields that at least half of the answers have. A declared `output` has been checked already. */
function usualFields({ each, isTyped }: Gathered): string[] {
  const answered = isTyped ? [] : each.filter(({ ending }) => ending?.status === 'done');
  const having = Map.groupBy(answered.flatMap(addedBy), ([field]) => field);
  return [...having].flatMap(([field, { length }]) => (length * 2 >= answered.length ? field : []));
}

function fateOf(attempt: Attempt, item: Json, usual: string[]): Fate {
  const error = errorOf(attempt);
  if (error !== undefined) return { ...attempt, item, error };
  const { answer = null } = attempt.ending!;
  const fields = ownFields(item);
  const clash = addedBy(attempt).find(
    ([key, value]) => Object.hasOwn(fields, key) && !isDeepStrictEqual(fields[key], value),
  );
  const flaw = clash
    ? `Its answer would change the item's "${clash[0]}". Give the answer's field another name.`
    : usual.length > 0 &&
      !isObject(answer) &&
      `Its answer is ${kindOf(answer)}, and lacks the others' fields (${usual.join(', ')}): ${headOf(answer, 300)}`;
  return { ...attempt, item, ...(flaw && { error: flaw, unusable: true }) };
}

function rowOf(fate: Fate): JsonObject {
  const { item = null, ending, error } = fate;
  const receipt = describeReceipts(ending ? [ending.receipt] : []);
  if (error !== undefined) return joined(ownFields(item), { error, receipt });
  const { answer = null, gaps = [] } = ending!;
  const missing = gaps.length > 0 && { missing: gaps };
  return joined(ownFields(item), { ...Object.fromEntries(addedBy(fate)), answer, receipt, ...missing });
}

export async function gatherMany(call: CallContext, gathered: Gathered, items: Json[]): Promise<Produced> {
  const { agent } = gathered;
  const usual = usualFields(gathered);
  const fates = gathered.each.map((attempt, at) => fateOf(attempt, items[at]!, usual));
  const rows = fates.map(rowOf);
  const done = fates.filter(({ error }) => error === undefined);
  const errors = fates.flatMap(({ error }) => error ?? []);

  const lacking: Record<string, Gap[]> = {};
  const uneven = usual.flatMap((field) => {
    const places = fates.flatMap(({ error }, at) =>
      error === undefined && !Object.hasOwn(rows[at]!, field) ? at : [],
    );
    if (!places.length) return [];
    const gapAt = (at: number) => gapOf(fates[at]!, `${nameOf(agent, fates[at]!)} gave no "${field}".`);
    lacking[field] = places.map((at) => ({ ...gapAt(at), unusable: true }));
    return `These answers lack "${field}", which the others have: ${someOf(places.map(String))}.`;
  });

  const counts = `${done.length} of ${rows.length} done${errors.length ? ` (first error: ${headOf(errors[0]!, 300)})` : ''}; `;
  const about = await reportOn(call, gathered, fates, counts, ...uneven.slice(0, FAILURES_SHOWN));
  if (rows.length > 0 && !done.length) {
    return { ...about, error: `Every ${agent} failed: ${headOf([...new Set(errors)].join(' '), 1500)}` };
  }
  const sightings = together(done.map(({ ending }) => ending?.sightings));
  return {
    ...about,
    value: rows,
    mends: mendedBy(call, agent, done),
    sightings,
    ...(uneven.length > 0 && { lacking }),
  };
}
