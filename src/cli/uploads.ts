import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, join, posix, relative, sep } from 'node:path';
import { Fault } from '../errors.ts';
import { someOf } from '../format.ts';
import type { Library } from '../library/definition.ts';
import { refuseRenamed } from '../library/uploads.ts';
import { LARGEST_BODY_MB } from '../run/sizes.ts';
import type { Uploads } from '../workspace/uploads.ts';
import { filesIn, holdsSecrets } from './folder-files.ts';
import { tell } from './output.ts';

const MOST_FILES = 1000;

const tooMuch = () =>
  new Fault(
    `--file: a run starts with at most ${MOST_FILES} files and ${LARGEST_BODY_MB} MB, of which a file that is not text takes a third more than its size.`,
    'too_large',
  );

function* sourcesOf(given: string, state?: string): Generator<[path: string, name: string]> {
  const stats = statSync(given, { throwIfNoEntry: false });
  if (!stats) throw new Fault(`--file: there is no "${given}".`);
  const root = basename(given).replace(/^\.\.$/, '.');
  if (!stats.isDirectory()) return yield [given, root];

  const folder = realpathSync(given);
  const inState = state && existsSync(state) && realpathSync(state) + sep;
  const secrets: string[] = [];
  for (const name of filesIn(folder)) {
    const path = join(folder, name);
    if (holdsSecrets(name)) secrets.push(join(given, name));
    else if (!inState || !path.startsWith(inState)) yield [path, posix.join(root, name)];
  }
  if (secrets.length > 0)
    tell(`Left out, as they may hold secrets: ${someOf(secrets)}. A --file of its own sends one.`);
}

/** A run's first workspace. Each file or folder goes in under its own name; `.` gives what is in it. */
export function readUploads(paths: string[], { state, library }: { state?: string; library?: Library } = {}): Uploads {
  const files = new Map<string, Uploads[string]>();
  // The limit is on the request, so files count as they are sent.
  let room = LARGEST_BODY_MB * 2 ** 20;
  for (const given of paths) {
    const before = files.size;
    for (const [path, name] of sourcesOf(given, state)) {
      if (files.has(name)) throw new Fault(`--file: two files would both be "${name}". Give a folder that holds both.`);
      if (library) refuseRenamed(library, relative('.', path).replaceAll(sep, '/'), name);
      if (files.size >= MOST_FILES || statSync(path).size > room) throw tooMuch();
      const contents = readFileSync(path);
      const upload = isUtf8(contents) ? contents.toString() : { base64: contents.toString('base64') };
      room -= Buffer.byteLength(JSON.stringify({ [name]: upload }));
      if (room < 0) throw tooMuch();
      files.set(name, upload);
    }
    if (files.size === before) throw new Fault(`--file: "${given}" holds no files, hidden and ignored ones aside.`);
  }
  return Object.fromEntries(files);
}
