// Where on this machine each of a run's uploads came from, so that `--out` can tell it from another file of its name.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hashOf } from '../hash.ts';

/** By name in the workspace, a file's absolute paths: as it was given, and with its links followed. */
export type Sources = Map<string, string[]>;

export function makeState(state: string) {
  if (mkdirSync(state, { recursive: true, mode: 0o700 })) writeFileSync(join(state, '.gitignore'), '*\n');
}

const recordOf = (state: string, id: string) => join(state, 'sources', hashOf(id));

export function rememberSources(state: string, id: string, sources: Sources) {
  if (sources.size === 0) return;
  makeState(state);
  mkdirSync(dirname(recordOf(state, id)), { recursive: true });
  writeFileSync(recordOf(state, id), JSON.stringify([...sources]));
}

/** Undefined for a run that was given no files from here. */
export const sourcesOfRun = (state: string, id: string): Sources | undefined =>
  existsSync(recordOf(state, id)) ? new Map(JSON.parse(readFileSync(recordOf(state, id), 'utf8'))) : undefined;

export const forgetSources = (state: string, id: string) => rmSync(recordOf(state, id), { force: true });
