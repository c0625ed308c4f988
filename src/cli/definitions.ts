import { relative } from 'node:path';
import { count } from '../format.ts';
import type { Library, Problem } from '../library/definition.ts';
import { describeProblems } from '../library/describe-problems.ts';
import { libraryFolder, readFolder } from '../library/folder.ts';
import { loadLibrary } from '../library/load.ts';
import { modelsWith } from '../library/models.ts';
import { toolsIn } from '../local/tools.ts';
import { nameOfFolder, readSettings } from './settings.ts';

/** Loads files as the Worker would, with the tools of this folder. */
export async function loaderFor(folder: string): Promise<(files: Map<string, string>) => Library> {
  const { names, problems } = await toolsIn(folder);
  const models = modelsWith(readSettings().EDAHA_MODELS);
  return (files) => {
    const library = loadLibrary(files, { models, customTools: names });
    // Without the tools' names, every file that uses one would be blamed as well.
    return problems.length ? { ...library, problems } : library;
  };
}

export async function libraryIn(folder: string): Promise<Library> {
  const files = readFolder(folder);
  return (await loaderFor(folder))(files);
}

/** Where problems' files are from here, so that an editor can jump to each. */
export const pathTo = (folder: string) => relative('.', libraryFolder(folder));

export const errorsAmong = (problems: Problem[]) => problems.filter(({ severity }) => severity === 'error');

/** Each mistake, and then the totals. */
export function describeLibrary({ agents, skills, problems }: Library, folder: string): string {
  const errors = errorsAmong(problems).length;
  const totals = [
    count(agents.size, 'agent'),
    count(skills.size, 'skill'),
    count(errors, 'error'),
    count(problems.length - errors, 'warning'),
  ];
  return [describeProblems(problems, pathTo(folder)), `${totals.join(', ')} in ${nameOfFolder(folder)}`]
    .filter(Boolean)
    .join('\n\n');
}
