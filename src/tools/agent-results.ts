// What a parent gets from its children: answers and receipts, never transcripts.
import { isDeepStrictEqual } from 'node:util';
import { someOf } from '../format.ts';
import { hashOf } from '../hash.ts';
import { isObject, type Json, type JsonObject } from '../json.ts';
import { keysGiven } from '../reuse/lanes.ts';
import { together } from '../reuse/sightings.ts';
import { callsIn } from '../step/by-model.ts';
import { type Call, type CallContext, numbered, type Produced } from '../step/call.ts';
import type { Attempt, ChildEnding, Gathered } from '../step/children.ts';
import type { Gap, Turn } from '../step/entries.ts';
import { fieldsWanted } from '../step/fields-used.ts';
import { openFlaws, replacedBy } from '../step/gaps.ts';
import { turnOf } from '../step/journal.ts';
import { describeReceipts } from '../step/receipt.ts';
import { isLeadIn, readAnswer } from '../values/answer.ts';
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

function gapOf({ key, item, child }: Fate, text: string): Gap {
  return { key, text, child, item: item === undefined ? undefined : itemHashOf(item) };
}

/** Its text is finished once a blank shows which field mattered. */
const unevenGap = (agent: string, fate: Fate): Gap => ({ ...gapOf(fate, nameOf(agent, fate)), unusable: true });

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
    fate.ending?.remark && !isLeadIn(fate.ending.remark)
      ? `${nameOf(agent, fate)} also said: ${fate.ending.remark}`
      : [],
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

/** The key of an item that its agent's input refused, which any success on that item makes good. */
export const refusalKey = (agent: string, item: Json): string => hashOf(`${agent} ${itemHashOf(item)}`);

/** A call whose input was refused started no child. A later one corrects it, if it gives the agent all that it gave. */
function correctedBy({ step, id }: CallContext, agent: string, given: string[]): string[] {
  const slips = openFlaws(step.journal)
    .values()
    .filter(({ call, gap }) => gap.slip?.agent === agent && turnOf(call) < turnOf(id));
  return [...slips].flatMap(({ gap }) =>
    gap.slip!.given.every((part) => !part || given.includes(part)) ? gap.key : [],
  );
}

/** A child's failure is made good only by the same task, or by a call that names it. */
function mendedBy({ step, id, replaces }: CallContext, done: Fate[]): string[] {
  if (!done.length) return [];
  const items = replaces ? done.flatMap(({ item }) => (item === undefined ? [] : itemHashOf(item))) : [];
  return [...done.map(({ key }) => key), ...replacedBy(step.journal, id, 'Agent', replaces, items)];
}

const returns = new WeakMap<Turn, Call[]>();

/** The fields that the node is already known to read of this call's answers. A declared `output` has been checked. */
function wantedBy({ step: { frame, journal }, id, name }: CallContext, { isTyped }: Gathered): string[] {
  if (isTyped) return [];
  const { steps, body } = frame.agent;
  if (steps) {
    const calls = numbered(steps).flat();
    return fieldsWanted(name, calls.slice(calls.findIndex((one) => one.id === id) + 1), body);
  }
  // One reply may hold thousands of calls, so only its Return is read for each.
  const turn = journal.turns[turnOf(id)]!;
  if (!returns.has(turn))
    returns.set(
      turn,
      callsIn([turn])[0]!.filter(({ tool }) => tool === 'Return'),
    );
  return fieldsWanted(name, returns.get(turn)!, '');
}

/** Where fields are wanted, JSON is the answer however much was written around it. */
function asData(attempt: Attempt): Attempt {
  const { ending } = attempt;
  return typeof ending?.answer === 'string'
    ? { ...attempt, ending: { ...ending, ...readAnswer(ending.answer, true) } }
    : attempt;
}

/** `given` is each value of the call's prompt and input. */
export async function gatherOne(call: CallContext, gathered: Gathered, given: string[] = []): Promise<Produced> {
  const wanted = wantedBy(call, gathered);
  const attempt = wanted.length ? asData(gathered.each[0]!) : gathered.each[0]!;
  const fate = { ...attempt, error: errorOf(attempt) };
  const about = await reportOn(call, gathered, [fate]);
  const { agent } = gathered;
  if (attempt.refused !== undefined) about.gaps![0]!.slip = { agent, given };
  if (fate.error !== undefined) return { ...about, error: about.gaps![0]!.text };
  const { answer = null, sightings } = attempt.ending ?? {};
  const lacks = Array.isArray(answer)
    ? []
    : wanted.filter((field) => !isObject(answer) || !Object.hasOwn(answer, field));
  const gap = unevenGap(agent, fate);
  const mends = [...mendedBy(call, [fate]), ...correctedBy(call, agent, given)];
  return {
    ...about,
    value: answer,
    mends,
    sightings,
    ...(lacks.length > 0 && { uneven: { usual: [], rows: [{ gap, lacks }] } }),
  };
}

/** Where the runtime needs the name of one of the item's fields, the whole item is kept as `item`. */
function joined(fields: JsonObject, added: JsonObject): JsonObject {
  const { answer: _displaced, ...rest } = fields;
  const displaces = ['answer', ...Object.keys(added)].some((key) => RUNTIME_FIELDS.includes(key) && key in fields);
  return { ...rest, ...(displaces && { item: fields }), ...added };
}

const addedBy = ({ ending }: Attempt) =>
  Object.entries(isObject(ending?.answer) ? ending.answer : {}).filter(([key]) => !RUNTIME_FIELDS.includes(key));

const MOST_FIELDS_COMPARED = 50;

/** What most answers are, if they are not text. */
function usualKind(endings: ChildEnding[], fields: string[]): string | undefined {
  const areMost = (test: (answer: unknown) => boolean) =>
    endings.filter(({ answer }) => test(answer)).length * 2 > endings.length;
  if (areMost(Array.isArray)) return 'lists';
  return fields.length > 0 && areMost(isObject) ? `objects with ${fields.join(', ')}` : undefined;
}

const answeredAmong = (attempts: Attempt[]) =>
  attempts.flatMap(({ ending }) => (ending?.status === 'done' ? ending : []));

/** Among answers in prose, one with JSON in it only quotes that. */
function inKind({ each, isTyped }: Gathered): Attempt[] {
  const answered = answeredAmong(each);
  if (isTyped || answered.filter(({ answer }) => typeof answer === 'string').length * 2 < answered.length) return each;
  return each.map(({ ending, ...rest }) => ({
    ...rest,
    ending:
      ending?.remark && !isLeadIn(ending.remark) ? { ...ending, answer: ending.text!, remark: undefined } : ending,
  }));
}

/** The answers' fields, and those that half or more of them have. A declared `output` has been checked already. */
function fieldsAmong(attempts: Attempt[], isTyped: boolean): { all: string[]; usual: string[] } {
  const having = [...Map.groupBy(isTyped ? [] : attempts.flatMap(addedBy), ([field]) => field)];
  const commonest = having.sort(([, a], [, b]) => b.length - a.length).slice(0, MOST_FIELDS_COMPARED);
  const half = answeredAmong(attempts).length / 2;
  return {
    all: commonest.map(([field]) => field),
    usual: commonest.flatMap(([field, { length }]) => (length >= half ? field : [])),
  };
}

/** Among answers of the `expected` kind, one in text is of no use. */
function fateOf(attempt: Attempt, item: Json, expected: string | undefined): Fate {
  const error = errorOf(attempt);
  if (error !== undefined) return { ...attempt, item, error };
  const { answer = null } = attempt.ending!;
  const fields = ownFields(item);
  const clash = addedBy(attempt).find(
    ([key, value]) => Object.hasOwn(fields, key) && !isDeepStrictEqual(fields[key], value),
  );
  const flaw = clash
    ? `Its answer would change the item's "${clash[0]}". Give the answer's field another name.`
    : expected &&
      typeof answer === 'string' &&
      `Its answer is text, and the others are ${expected}: ${headOf(answer, 300)}`;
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
  // A field that any item has of its own is not the children's to give.
  const isOwn = (field: string) => items.some((item) => isObject(item) && Object.hasOwn(item, field));
  const wanted = wantedBy(call, gathered).filter((field) => !isOwn(field));
  const attempts = wanted.length ? gathered.each.map(asData) : inKind(gathered);
  const { all: had, usual } = fieldsAmong(attempts, gathered.isTyped);
  const all = [...new Set([...had, ...wanted])];
  const expected = usualKind(answeredAmong(attempts), usual);
  const fates = attempts.map((attempt, at) => fateOf(attempt, items[at]!, expected));
  const rows = fates.map(rowOf);
  const done = fates.filter(({ error }) => error === undefined);
  const errors = fates.flatMap(({ error }) => error ?? []);

  const uneven = fates.flatMap((fate, at) => {
    const lacks = fate.error === undefined ? all.filter((field) => !Object.hasOwn(rows[at]!, field)) : [];
    return lacks.length ? { at, lacks, gap: unevenGap(agent, fate) } : [];
  });
  const told = all.flatMap((field) => {
    const places = uneven.flatMap(({ at, lacks }) => (lacks.includes(field) ? String(at) : []));
    return places.length ? `These answers lack "${field}": ${someOf(places)}.` : [];
  });

  const counts = `${done.length} of ${rows.length} done${errors.length ? ` (first error: ${headOf(errors[0]!, 300)})` : ''}; `;
  const about = await reportOn(call, gathered, fates, counts, ...told.slice(0, FAILURES_SHOWN));
  if (rows.length > 0 && !done.length) {
    return { ...about, error: `Every ${agent} failed: ${headOf([...new Set(errors)].join(' '), 1500)}` };
  }
  const sightings = together(done.map(({ ending }) => ending?.sightings));
  return {
    ...about,
    value: rows,
    mends: [
      ...mendedBy(call, done),
      ...(openFlaws(call.step.journal).size ? done.map(({ item }) => refusalKey(agent, item!)) : []),
    ],
    sightings,
    ...(uneven.length > 0 && { uneven: { usual, rows: uneven.map(({ gap, lacks }) => ({ gap, lacks })) } }),
  };
}
