import { relative } from 'node:path';
import type { Library, Problem } from '../library/definition.ts';
import { libraryFolder, readFolder } from '../library/folder.ts';
import { loadLibrary } from '../library/load.ts';
import { modelsWith } from '../library/models.ts';
import { toolsIn } from '../local/tools.ts';
import { readSettings } from './settings.ts';

export async function libraryIn(folder: string): Promise<Library> {
  const files = readFolder(folder);
  const { names, problems } = await toolsIn(folder);
  const library = loadLibrary(files, { models: modelsWith(readSettings().EDAHA_MODELS), customTools: names });
  // Without the tools' names, every file that uses one would be blamed as well.
  return problems.length ? { ...library, problems } : library;
}

/** Where problems' files are from here, so that an editor can jump to each. */
export const pathTo = (folder: string) => relative('.', libraryFolder(folder));

export const errorsAmong = (problems: Problem[]) => problems.filter(({ severity }) => severity === 'error');
