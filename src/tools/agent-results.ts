// What a parent gets from its children: answers and receipts, never transcripts.
import { isDeepStrictEqual } from 'node:util';
import { isObject, type Json, type JsonObject } from '../json.ts';
import type { Agent } from '../library/definition.ts';
import { keysGiven } from '../reuse/lanes.ts';
import { together } from '../reuse/sightings.ts';
import type { CallContext, Produced } from '../step/call.ts';
import type { ChildEnding, Order } from '../step/children.ts';
import type { Gap } from '../step/entries.ts';
import { describeReceipts, isReceiptLine } from '../step/receipt.ts';
import { headOf } from '../values/preview.ts';
import { describeLeftovers } from './leftovers.ts';
import { gapKeyOf, gapsMendedBy } from './repeats.ts';

export interface Attempt {
  item?: Json | undefined;
  /** The same when the same work is asked for again. */
  key: string;
  order?: Order;
  /** Why no order could be made for the item. */
  refused?: string;
  /** Null when a limit refused the child. */
  ending?: ChildEnding | null | undefined;
}

const RUNTIME_FIELDS = ['answer', 'receipt', 'error', 'missing'];
const FAILURES_SHOWN = 3;

function errorOf({ refused, ending }: Attempt): string | undefined {
  if (refused !== undefined) return refused;
  if (!ending) return 'It was refused: the run has met its limit on nodes.';
  return ending.status === 'done' ? undefined : (ending.error ?? 'It was stopped.');
}

function gapsOf(
  call: CallContext,
  agent: Agent,
  { key, item, order, ending }: Attempt,
  error: string | undefined,
): Gap[] {
  if (error === undefined) return (ending?.gaps ?? []).map((text) => ({ key, text }));
  const label = headOf(order?.label ?? order?.task.prompt ?? '', 60);
  return [{ key, text: `${agent.name}${label && ` (${label})`} failed: ${error}`, items: keysGiven(call, item) }];
}

async function noteOn(call: CallContext, attempts: Attempt[], counts: string): Promise<string> {
  const endings = attempts.flatMap(({ ending }) => ending ?? []);
  const missing = endings.flatMap(({ gaps = [] }) => gaps);
  // Only a model can make use of what a failed child left.
  const failed = call.lenient ? endings.filter(({ status }) => status !== 'done').slice(0, FAILURES_SHOWN) : [];
  const lines = [
    endings.length > 0 && `Receipt: ${counts}${describeReceipts(endings.map(({ receipt }) => receipt))}`,
    missing.length > 0 && `Missing below: ${headOf(missing.slice(0, FAILURES_SHOWN).join(' '), 600)}`,
    ...(await Promise.all(failed.map(({ id }) => describeLeftovers(call.step, id)))),
  ];
  return lines.filter(Boolean).join('\n');
}

export async function gatherOne(call: CallContext, agent: Agent, attempt: Attempt): Promise<Produced> {
  const error = errorOf(attempt);
  const gaps = gapsOf(call, agent, { ...attempt, key: gapKeyOf(call, attempt) }, error);
  const about = { note: await noteOn(call, [attempt], ''), ...(gaps.length > 0 && { gaps }) };
  if (error !== undefined) return { ...about, error: gaps[0]!.text };
  const { answer = null, sightings } = attempt.ending ?? {};
  return { ...about, value: answer, mends: gapsMendedBy(call, [attempt]), sightings };
}

/** The item's own fields, without what an earlier `each` added about another child. */
function fieldsOf(item: Json): JsonObject {
  if (!isObject(item)) return { item };
  if (!isReceiptLine(item.receipt)) return item;
  const added = 'answer' in item ? ['answer', 'receipt', 'missing'] : ['error', 'receipt'];
  return Object.fromEntries(Object.entries(item).filter(([key]) => !added.includes(key)));
}

/** Where the runtime needs the name of one of the item's fields, the whole item is kept as `item`. */
function joined(fields: JsonObject, added: JsonObject): JsonObject {
  const { answer: _displaced, ...rest } = fields;
  const displaces = ['answer', ...Object.keys(added)].some((key) => RUNTIME_FIELDS.includes(key) && key in fields);
  return { ...rest, ...(displaces && { item: fields }), ...added };
}

function rowOf(attempt: Attempt): { row: JsonObject; error?: string } {
  const fields = fieldsOf(attempt.item ?? null);
  const { answer = null, gaps = [] } = attempt.ending ?? {};
  const receipt = describeReceipts(attempt.ending ? [attempt.ending.receipt] : []);
  const added = Object.entries(isObject(answer) ? answer : {}).filter(([key]) => !RUNTIME_FIELDS.includes(key));
  const clash = added.find(([key, value]) => Object.hasOwn(fields, key) && !isDeepStrictEqual(fields[key], value));
  const error =
    errorOf(attempt) ??
    (clash && `Its answer would change the item's "${clash[0]}". Give the answer's field another name.`);
  if (error !== undefined) return { row: joined(fields, { error, receipt }), error };
  const missing = gaps.length > 0 && { missing: gaps };
  return { row: joined(fields, { ...Object.fromEntries(added), answer, receipt, ...missing }) };
}

export async function gatherMany(call: CallContext, agent: Agent, attempts: Attempt[]): Promise<Produced> {
  const rows = attempts.map((attempt) => ({ attempt, ...rowOf(attempt) }));
  const gaps = rows.flatMap(({ attempt, error }) => gapsOf(call, agent, attempt, error));
  const errors = rows.flatMap(({ error }) => error ?? []);
  const counts = `${rows.length - errors.length} of ${rows.length} done${errors.length ? ` (first error: ${headOf(errors[0]!, 300)})` : ''}; `;
  const about = { note: await noteOn(call, attempts, counts), ...(gaps.length > 0 && { gaps }) };
  if (rows.length > 0 && errors.length === rows.length) {
    return { ...about, error: `Every ${agent.name} failed: ${headOf([...new Set(errors)].join(' '), 1500)}` };
  }
  const done = rows.flatMap(({ attempt, error }) => (error === undefined ? [attempt] : []));
  const sightings = together(done.map(({ ending }) => ending?.sightings));
  return { ...about, value: rows.map(({ row }) => row), mends: gapsMendedBy(call, done), sightings };
}
