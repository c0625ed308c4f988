// The runs to audit, read through the API.
import pLimit from 'p-limit';
import type { Client } from '../../client/index.ts';
import { Fault, hasCode } from '../../errors.ts';
import { count } from '../../format.ts';
import { hasEnded } from '../../tree/views.ts';
import { readRecords } from '../records.ts';
import type { Result } from '../results.ts';
import type { GradedRecord } from './confusion.ts';

const RUNS_AT_ONCE = 4;

/** A run that was not asked for by its id may be gone. */
export async function gather(client: Client, asked: string[], others: string[], results: Result[]) {
  const trials = new Map(
    results.map(({ run, id, hash, passed }) => [run, { script: `${id} ${hash}`, name: id, passed }]),
  );

  async function read(id: string): Promise<GradedRecord> {
    const { run, details } = (await readRecords(client, [id]))[0]!;
    const trial = trials.get(id);
    // Only a caller's prompt shows what was folded into it, and a confused one may have called nothing.
    if (trial && !details.has('root')) details.set('root', await client.node(id, 'root'));
    return { run, details, trial };
  }

  const ids = new Set([...asked, ...others, ...results.flatMap(({ run }) => run ?? [])]);
  const found = await pLimit(RUNS_AT_ONCE).map(ids, (id) =>
    read(id).catch((error: unknown) => {
      if (!hasCode(error, 'not_found')) throw error;
      if (asked.includes(id)) throw new Fault(`There is no run "${id}" here. See \`edaha runs\`.`, 'not_found');
      return undefined;
    }),
  );
  const present = found.filter((record) => record !== undefined);
  const records = present.filter(({ run }) => hasEnded(run.status));
  const leftOut = [
    [results.filter(({ run }) => !run).length, 'result', 'with no run of edaha behind it'],
    [ids.size - present.length, 'run', 'not found here. Give the --state, --url or --rehearse that the eval had'],
    [present.length - records.length, 'run', 'still under way'],
  ] as const;
  const notes = leftOut.flatMap(([number, noun, why]) => (number ? `Left out: ${count(number, noun)} ${why}.` : []));
  return { records, notes };
}
