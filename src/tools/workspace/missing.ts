import { posix } from 'node:path';
import { Fault } from '../../errors.ts';
import type { StepContext } from '../../step/context.ts';
import type { Permit } from '../../step/permissions.ts';
import { listed } from '../../values/names.ts';
import { placeOf } from '../../workspace/paths.ts';
import { listFiles } from '../../workspace/read.ts';

const nameOf = (path: string) => posix.parse(path).name.toLowerCase();

/** Names what is there, as a prompt written for a laptop often has the right name in the wrong folder. */
export async function noSuchFile({ env, job }: StepContext, permit: Permit, given: string, more = ''): Promise<Fault> {
  const place = placeOf(given);
  const paths = (await listFiles(env, job.run)).filter(permit.shows).map(({ path }) => path);
  const inside = paths.filter((path) => !place || path.startsWith(`${place}/`));
  if (inside.length) return new Fault(`${given} is a folder. It holds: ${listed(inside)}.`);
  const alike = paths.filter((path) => nameOf(path) === nameOf(place));
  const hint = alike.length ? `Did you mean ${listed(alike)}?` : `Files: ${listed(paths)}.`;
  return new Fault(`There is no ${given}. ${hint} ${more}`.trim());
}
