// The files that a run starts with.
import { Fault } from '../errors.ts';
import { sha256 } from '../hash.ts';
import type { Change } from './changes.ts';
import { MOST_FILES } from './limits.ts';
import { foldersOf, pathOf } from './paths.ts';

export type Uploads = Record<string, string | { base64: string }>;

export const STDIN_FILE = 'stdin.txt';
const NAMED = 30;

/** Refuses here all that the run would, as a run cannot be half started. */
export function draftsOf(uploads: Uploads): Change<Uint8Array>[] {
  const given = Object.entries(uploads);
  if (given.length > MOST_FILES) throw new Fault(`A workspace holds at most ${MOST_FILES} files.`, 'too_large');
  const files = new Map<string, Uint8Array>();
  for (const [name, content] of given) {
    const path = pathOf(name);
    if (files.has(path)) throw new Fault(`Two of the files would both be ${path}.`);
    files.set(path, typeof content === 'string' ? Buffer.from(content) : Buffer.from(content.base64, 'base64'));
  }
  const paths = [...files.keys()].sort();
  const both = paths.flatMap(foldersOf).find((folder) => files.has(folder));
  if (both) throw new Fault(`${both} cannot be both a file and a folder.`);
  return paths.map((path) => ({ path, body: files.get(path)!, digest: sha256(files.get(path)!) }));
}

export function describeUploads(files: { path: string }[]): string {
  const pipedFirst = files.toSorted((a, b) => Number(b.path === STDIN_FILE) - Number(a.path === STDIN_FILE));
  const named = pipedFirst.slice(0, NAMED).map(({ path }) => JSON.stringify(path));
  return `${named.join(', ')}${files.length > NAMED ? ` and ${files.length - NAMED} more` : ''}`;
}
