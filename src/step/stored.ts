// A node's stored results.
import { Fault } from '../errors.ts';
import type { Json } from '../json.ts';
import { readEntries } from '../run/read.ts';
import type { Job } from '../tree/job.ts';
import type { StepContext } from './context.ts';
import type { Result } from './entries.ts';

const LONGEST_IN_RESULT = 2000;
const LONGEST_VALUE = 25_000_000;

export function storeResult({ journal }: StepContext, call: string, result: Result): void {
  const { value, ...rest } = result;
  const data = value === undefined ? '' : JSON.stringify(value);
  if (data.length > LONGEST_VALUE)
    throw new Fault(`The result is over ${LONGEST_VALUE} characters long. Ask for less.`);
  if (value === undefined || data.length <= LONGEST_IN_RESULT) return journal.put(`result:${call}`, result);
  journal.put(`value:${call}`, value, data);
  journal.put(`result:${call}`, rest);
}

/** A step, or any other reader of one node's journal. */
type Reader = Pick<StepContext, 'env' | 'journal'> & { job: Pick<Job, 'run' | 'node'> };

/** The values of these calls, fetched together where the journal does not have them yet; null for a call that gave none. */
export async function valuesOf({ env, job, journal }: Reader, calls: string[]): Promise<Json[]> {
  const known = (call: string): Json | undefined => {
    const result = journal.get(`result:${call}`);
    if (!result || result.error !== undefined || result.skipped) return null;
    return 'value' in result ? result.value : journal.get(`value:${call}`);
  };
  const keys = calls.filter((call) => known(call) === undefined).map((call) => `value:${call}` as const);
  const values = await readEntries<Json>(env, job.run, job.node, keys);
  keys.forEach((key, at) => journal.learn(key, values[at] ?? null));
  return calls.map((call) => known(call) ?? null);
}
