// Calls of MCP tools and the user's own. One that changes the world is run at most once, whatever crashes or is resumed.
import { isFault, messageOf } from '../errors.ts';
import { hashOf } from '../hash.ts';
import type { Json, JsonObject } from '../json.ts';
import { ownArguments, REPLACES } from '../tools/outside.ts';
import { firstPage, unpack } from '../run/packing.ts';
import { cluesIn } from '../tree/effects.ts';
import type { Fact } from '../tree/messages.ts';
import type { Effect } from '../tree/state.ts';
import { callsIn } from './by-model.ts';
import { type Call, type CallContext, numbered, type Produced } from './call.ts';
import type { StepContext } from './context.ts';
import { callHash, canonical, effectOf, idempotencyKey } from './effect-keys.ts';
import { replacedBy } from './gaps.ts';
import type { Journal } from './journal.ts';

const BEGUN = 'begun';

/** Gives every step that comes back to a call the first step's value: a template may hold the time. */
export function settledOnce<Value extends Json>({ step, id }: CallContext, what: string, make: () => Value): Value {
  const key = `effect:${what} ${step.job.round} ${id}` as const;
  if (step.journal.get(key) === undefined) step.journal.put(key, make());
  return step.journal.get(key) as Value;
}

const callsByWording = new WeakMap<Journal['turns'], Map<string, Call[]>>();

function callsLike({ turns }: Journal, tool: string, written: string): Call[] {
  if (!callsByWording.has(turns)) {
    const calls = callsIn(turns).flat();
    callsByWording.set(
      turns,
      Map.groupBy(calls, (call) => `${call.tool} ${canonical(ownArguments(call.args))}`),
    );
  }
  return callsByWording.get(turns)!.get(`${tool} ${written}`) ?? [];
}

/**
 * A resumed model may make the same call in another turn, so its calls go by how many like them have succeeded. A second
 * try after a failure, or after an unknown outcome, has the key of the first.
 */
function idempotencyKeyOf(tool: string, args: JsonObject, { step, id, lenient }: CallContext): string {
  const { job, journal } = step;
  const written = canonical(args);
  const succeeded = () =>
    callsLike(journal, tool, written).filter((other) => {
      const result = journal.get(`result:${other.id}`);
      return result && result.error === undefined;
    });
  return idempotencyKey(job.run, job.node, tool, lenient ? String(succeeded().length) : id, args);
}

function unknownOutcome(tool: string, key: string, cause: string): Produced {
  const text = `${tool}: outcome unknown. ${cause} It may have taken effect, so it will not be run again.`;
  return { error: text, gaps: [{ key, text, final: true }] };
}

const SHOWN_CHARACTERS = 20_000;

/** A line for each, newest first while there is room. `more` are left out already. */
export function describeEffects(effects: Effect[], more = 0): string {
  const lines = effects
    .toReversed()
    .map(({ tool, args, outcome }) => `- ${tool} ${args}: ${outcome ?? 'outcome unknown'}`);
  const shown = firstPage(lines, ({ length }) => length, SHOWN_CHARACTERS).reverse();
  const unshown = more + lines.length - shown.length;
  return [...shown, ...(unshown ? [`- and ${unshown} more`] : [])].join('\n');
}

/** The effects of work that failed or was taken back, which whoever goes on must know of. `about` helps to find them. */
export async function strayEffects({ job, link, task }: StepContext, about = '') {
  if (!job.hasStrayEffects && !job.rewind) return { effects: [] as Effect[], count: 0 };
  await link.flush();
  const words = [about, JSON.stringify(task.input), task.prompt].flatMap(cluesIn);
  const { effects, count } = await link.run.strayEffects(job.node, words);
  return { effects: [...effects] as Effect[], count };
}

/** A step is known by its name or by its words, so that it is still known once the other is edited. */
function stepKeysOf(tool: string, { step, id, name, lenient }: CallContext): string[] | undefined {
  if (lenient) return undefined;
  const { work, frame } = step;
  const written = numbered(frame.agent.steps!)
    .flat()
    .find((call) => call.id === id)!.args;
  return [canonical(written), name].map((known) => hashOf(JSON.stringify([work, frame.agent.name, tool, known])));
}

const reportOf = ({ name, args }: OutsideCall, key: string, call: CallContext, result?: Produced): Fact => ({
  kind: 'effect',
  effect: { ...effectOf(name, args, result), key, call: call.id, steps: stepKeysOf(name, call) },
});

/** What came of this call before, if it was ever begun: by this node, or by work that it takes the place of. */
async function earlierOutcome(outside: OutsideCall, key: string, call: CallContext): Promise<Produced | undefined> {
  const { name, args, asks } = outside;
  const { env, job, journal, link } = call.step;
  const interrupted = () => unknownOutcome(name, key, 'It was interrupted.');
  const own = journal.get(`effect:${key}`) as Produced | typeof BEGUN | undefined;
  if (own !== undefined) {
    link.add(reportOf(outside, key, call, own === BEGUN ? undefined : own));
    return own === BEGUN ? interrupted() : own;
  }
  if (!job.hasStrayEffects && !job.rewind && job.claim === 1) return undefined;
  await link.flush();
  const hash = callHash(name, args);
  // No model reads what a step has done. Unless a person will, the step is not run twice, whatever its arguments.
  const adopted = await link.run.adoptEffect(link.claim, call.id, [hash, ...((!asks && stepKeysOf(name, call)) || [])]);
  if (!adopted) return undefined;
  const earlier = await unpack<Produced | typeof BEGUN>(env.BUCKET, adopted.data);
  if (earlier === BEGUN) return interrupted();
  if (adopted.hash === hash) {
    const note = `${name} had already been called with these arguments, and was not run again`;
    return { ...earlier, note: `${note}.`, notes: [note] };
  }
  const text = `${name} was not run with its new arguments, as that step had already had its effect with others.`;
  return { ...earlier, gaps: [{ key, text, final: true }] };
}

/** `run` gives an error only when it knows that it failed. Such a call may be tried again. */
async function runOnce(outside: OutsideCall, key: string, call: CallContext, run: () => Promise<Produced>) {
  const { name } = outside;
  const { step } = call;
  const { journal, link } = step;
  if (step.job.options.rehearsal) return { value: null, text: `(rehearsal) ${name} was not run.` };
  // Word of a cancel would otherwise come only with the next heartbeat.
  const unwanted = await link.run.renew([link.claim]);
  if (unwanted.length > 0 || step.signal.aborted) throw new Error('It was stopped.');
  const record = (result?: Produced) => {
    journal.put(`effect:${key}`, (result as Json | undefined) ?? BEGUN);
    link.add(reportOf(outside, key, call, result));
  };
  record();
  await link.flush();
  try {
    const produced = await run();
    if (produced.error === undefined) record(produced);
    else {
      journal.forget(`effect:${key}`);
      link.add({ kind: 'noEffect', key });
    }
    return produced;
  } catch (error) {
    return unknownOutcome(name, key, `${messageOf(error).replace(/\.$/, '')}.`);
  } finally {
    await link.flush();
  }
}

/** Runs a call if it may be run, and first asks a person where it must. `history` is for that person. */
export type Gate = (run: () => Promise<Produced>, history?: string) => Promise<Produced>;

interface OutsideCall {
  name: string;
  args: JsonObject;
  changes: boolean;
  /** It waits for a person's approval. */
  asks: boolean;
  run: (context: CallContext) => Promise<Produced>;
  gate: Gate;
}

/** A call that fails is missing until it succeeds, or another names it. A tool may say that nothing is, by empty `gaps`. */
export async function runOutside(outside: OutsideCall, call: CallContext): Promise<Produced> {
  const { name, args, changes, asks, run, gate } = outside;
  const { step } = call;
  const key = idempotencyKeyOf(name, args, call);
  const hash = callHash(name, args);
  const attempt = async (): Promise<Produced> => {
    const produced = await run({ ...call, idempotencyKey: key }).catch((error: unknown): Produced => {
      if (isFault(error)) return { error: error.message };
      if (changes || step.signal.aborted) throw error;
      return { error: `${name} failed: ${messageOf(error)}` };
    });
    const { error, gaps } = produced;
    if (error === undefined || gaps) return produced;
    const text = error.includes(name) ? error : `${name} failed: ${error}`;
    const note = call.lenient ? `To make up for it with other arguments, give ${REPLACES}: "${call.name}".` : undefined;
    return { ...produced, note, gaps: [{ key: hash, text }] };
  };
  async function change(): Promise<Produced> {
    const earlier = await earlierOutcome(outside, key, call);
    if (earlier) return earlier;
    const alike = (asks ? (await strayEffects(step, canonical(args))).effects : []).filter(({ tool }) => tool === name);
    const history = alike.length ? `\n\nAlready done earlier in this run:\n${describeEffects(alike)}` : '';
    return gate(() => runOnce(outside, key, call, attempt), history);
  }
  const produced = await (changes ? change() : gate(attempt));
  if (produced.error !== undefined) return produced;
  const replaced = replacedBy(step.journal, call.id, name, call.replaces);
  return { ...produced, mends: [...(produced.mends ?? []), hash, ...replaced] };
}
