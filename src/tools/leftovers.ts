// What a failed child had stored outlives it, and its parent may read it as `CHILD/NAME`.
import type { Json } from '../json.ts';
import { readEntries, readJournal } from '../run/read.ts';
import type { StepContext } from '../step/context.ts';
import { Journal } from '../step/journal.ts';

const LISTED = 10;

async function resultsOf({ env, job }: StepContext, child: string) {
  const { results } = new Journal((await readJournal(env, job.run, child)).entries);
  return results.filter(({ error, skipped }) => error === undefined && !skipped);
}

export async function describeLeftovers(step: StepContext, child: string): Promise<string> {
  const left = (await resultsOf(step, child))
    .slice(-LISTED)
    .map(({ name, tool, sources = [], filesWritten = [] }) =>
      filesWritten.length ? filesWritten.join(', ') : `${child}/${name} (${[tool, ...sources.slice(0, 1)].join(' ')})`,
    );
  return left.length ? `It left these, which you can Read: ${[...new Set(left)].join('; ')}` : '';
}

/** Undefined unless the path names a result of one of the node's own children. */
export async function readLeftover(step: StepContext, path: string): Promise<Json | undefined> {
  const { env, job, journal } = step;
  const [child = '', name] = path.split('/');
  if (!name || !journal.ids('children').some((call) => journal.get(`children:${call}`)?.includes(child)))
    return undefined;
  const result = (await resultsOf(step, child)).findLast((found) => found.name === name);
  if (!result || 'value' in result) return result?.value;
  return (await readEntries<Json>(env, job.run, child, [`value:${result.call}`]))[0];
}
