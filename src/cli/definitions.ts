import { join, relative } from 'node:path';
import type { Problem } from '../library/definition.ts';
import { libraryFolder, readFolder } from '../library/folder.ts';
import { loadLibrary } from '../library/load.ts';
import { modelsWith } from '../library/models.ts';
import { readSettings } from './settings.ts';

export const libraryIn = (folder: string) =>
  loadLibrary(readFolder(folder), { models: modelsWith(readSettings().EDAHA_MODELS) });

/** As compilers print them, so that an editor can jump to each. */
export function describeProblems(problems: Problem[], folder: string) {
  const top = relative('.', libraryFolder(folder));
  return problems
    .map(({ file, line, severity, message }) => `${join(top, file)}:${line}: ${severity}: ${message}`)
    .join('\n');
}

export const errorsAmong = (problems: Problem[]) => problems.filter(({ severity }) => severity === 'error');
