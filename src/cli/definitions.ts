import { join, relative } from 'node:path';
import type { Listing } from '../client/index.ts';
import type { Library, Problem } from '../library/definition.ts';
import { libraryFolder, readFolder } from '../library/folder.ts';
import { loadLibrary } from '../library/load.ts';
import { modelsWith } from '../library/models.ts';
import { readSettings } from './settings.ts';

export const libraryIn = (folder: string) =>
  loadLibrary(readFolder(folder), { models: modelsWith(readSettings().EDAHA_MODELS) });

export const listingOf = ({ agents, skills, problems }: Library): Listing => ({
  agents: [...agents.values()].map(({ name, description, file, team, model, tools, input }) => {
    return { name, description, file, team, model, tools, input };
  }),
  skills: [...skills.values()].map(({ name, description, file, team }) => ({ name, description, file, team })),
  problems,
});

/** As compilers print them, so that an editor can jump to each. */
export function describeProblems(problems: Problem[], folder: string) {
  const top = relative('.', libraryFolder(folder));
  return problems
    .map(({ file, line, severity, message }) => `${join(top, file)}:${line}: ${severity}: ${message}`)
    .join('\n');
}

export const errorsAmong = (problems: Problem[]) => problems.filter(({ severity }) => severity === 'error');
