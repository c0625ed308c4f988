// What a failed child had stored outlives it: its files, and its results, which its parent may read as `CHILD/NAME`.
import type { Json } from '../json.ts';
import { readJournal } from '../run/read.ts';
import type { StepContext } from '../step/context.ts';
import { Journal } from '../step/journal.ts';
import { valuesOf } from '../step/stored.ts';

const LISTED = 10;

export const childrenOf = ({ journal }: StepContext): string[] =>
  journal.ids('children').flatMap((call) => journal.get(`children:${call}`) ?? []);

/** Results that come from the workspace are left out, as the files themselves are still there. */
async function leftBy({ env, job }: StepContext, child: string) {
  const { node, entries } = await readJournal(env, job.run, child);
  const journal = new Journal(entries);
  const results = journal.results.filter(
    ({ error, skipped, links, filesWritten }) => error === undefined && !skipped && !links && !filesWritten,
  );
  return { files: node.receipt.filesWritten, journal, results };
}

export async function describeLeftovers(step: StepContext, child: string): Promise<string> {
  const { files, results } = await leftBy(step, child);
  const stored = results
    .slice(-LISTED)
    .map(({ name, tool, sources = [] }) => `${child}/${name} (${[tool, ...sources.slice(0, 1)].join(' ')})`);
  const left = new Set([...files, ...stored]);
  return left.size ? `It left these, which you can Read: ${[...left].join('; ')}` : '';
}

/** Undefined unless the path names a result of one of the node's own children. */
export async function readLeftover(step: StepContext, path: string): Promise<Json | undefined> {
  const { env, job } = step;
  const [child = '', name] = path.split('/');
  if (!name || !childrenOf(step).includes(child)) return undefined;
  const { journal, results } = await leftBy(step, child);
  const result = results.findLast((found) => found.name === name);
  return result && (await valuesOf({ env, job: { run: job.run, node: child }, journal }, [result.call]))[0];
}
