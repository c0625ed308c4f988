// A tool that changes the world outside is run at most once for each call, whatever crashes or is resumed.
import { isFault, messageOf } from '../errors.ts';
import { hashOf } from '../hash.ts';
import { isObject, type Json, type JsonObject } from '../json.ts';
import { withoutName } from '../tools/outside.ts';
import { callsIn } from './by-model.ts';
import type { Call, CallContext, Produced } from './call.ts';
import type { StepContext } from './context.ts';
import type { Journal } from './journal.ts';

const BEGUN = 'begun';

/** Gives every step that comes back to a call the first step's value: a template may hold the time. */
export function settledOnce<Value extends Json>({ step, id }: CallContext, what: string, make: () => Value): Value {
  const key = `effect:${what} ${step.job.round} ${id}` as const;
  if (step.journal.get(key) === undefined) step.journal.put(key, make());
  return step.journal.get(key) as Value;
}

const canonical = (args: JsonObject) =>
  JSON.stringify(withoutName(args), (_key, value: Json) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );

const callsByWording = new WeakMap<Journal['turns'], Map<string, Call[]>>();

function callsLike({ turns }: Journal, tool: string, written: string): Call[] {
  if (!callsByWording.has(turns)) {
    const calls = callsIn(turns).flat();
    callsByWording.set(
      turns,
      Map.groupBy(calls, (call) => `${call.tool} ${canonical(call.args)}`),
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
  return `${job.run}-${hashOf(`${job.node} ${tool} ${lenient ? succeeded().length : id} ${written}`)}`;
}

function unknownOutcome(tool: string, key: string, cause: string): Produced {
  const text = `${tool}: outcome unknown. ${cause} It may have taken effect, so it will not be run again.`;
  return { error: text, gaps: [{ key, text }] };
}

/** What came of this call before, if it was ever begun. */
function earlierOutcome({ journal }: StepContext, tool: string, key: string): Produced | undefined {
  const recorded = journal.get(`effect:${key}`);
  return recorded === BEGUN ? unknownOutcome(tool, key, 'It was interrupted.') : (recorded as Produced | undefined);
}

/** `run` gives an error, or throws a Fault, only when it knows that it failed. Such a call may be tried again. */
async function runOnce(step: StepContext, tool: string, key: string, run: () => Promise<Produced>) {
  const { journal, link } = step;
  if (step.job.options.rehearsal) return { value: null, text: `(rehearsal) ${tool} was not run.` };
  // Word of a cancel would otherwise come only with the next heartbeat.
  const unwanted = await link.run.renew([link.claim]);
  if (unwanted.length > 0 || step.signal.aborted) throw new Error('It was stopped.');
  journal.put(`effect:${key}`, BEGUN);
  await link.flush();
  try {
    const produced = await run();
    if (produced.error === undefined) journal.put(`effect:${key}`, produced as Json);
    else journal.forget(`effect:${key}`);
    return produced;
  } catch (error) {
    if (!isFault(error)) return unknownOutcome(tool, key, `${messageOf(error).replace(/\.$/, '')}.`);
    journal.forget(`effect:${key}`);
    throw error;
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
  run: (context: CallContext) => Promise<Produced>;
  gate: Gate;
}

/** Runs a call of an MCP tool or of the user's own. */
export async function runOutside({ name, args, changes, run, gate }: OutsideCall, call: CallContext) {
  const { step } = call;
  const key = idempotencyKeyOf(name, args, call);
  const attempt = () => run({ ...call, idempotencyKey: key });
  if (changes) return earlierOutcome(step, name, key) ?? gate(() => runOnce(step, name, key, attempt));
  return gate(() =>
    attempt().catch((error: unknown) => {
      if (isFault(error) || step.signal.aborted) throw error;
      const text = `${name} failed: ${messageOf(error)}`;
      return { error: text, gaps: [{ key: name, text }] };
    }),
  );
}
