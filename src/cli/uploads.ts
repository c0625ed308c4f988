import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import type { RunRequest } from '../client/index.ts';
import { Fault } from '../errors.ts';
import { LARGEST_BODY_MB } from '../run/request.ts';

const MOST_FILES = 1000;

const tooMuch = () =>
  new Fault(
    `--file: a run starts with at most ${MOST_FILES} files and ${LARGEST_BODY_MB} MB, of which a file that is not text takes a third more than its size.`,
    'too_large',
  );

/** Hidden entries and links stay behind, as they are where secrets lie and how a folder reaches outside itself. */
function* filesIn(folder: string, name: string): Generator<[path: string, name: string]> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    const found: [string, string] = [join(folder, entry.name), posix.join(name, entry.name)];
    if (entry.isDirectory()) yield* filesIn(...found);
    else if (entry.isFile()) yield found;
  }
}

/** A run's first workspace. Each file or folder goes in under its own name; `.` gives what is in it. */
export function readUploads(paths: string[]): RunRequest['files'] {
  const files = new Map<string, string | { base64: string }>();
  // The limit is on the request, so files count as they are sent.
  let room = LARGEST_BODY_MB * 2 ** 20;
  for (const given of paths) {
    const stats = statSync(given, { throwIfNoEntry: false });
    if (!stats) throw new Fault(`--file: there is no "${given}".`);
    const root = basename(given).replace(/^\.\.$/, '.');
    const before = files.size;
    for (const [path, name] of stats.isDirectory() ? filesIn(given, root) : [[given, root] as const]) {
      if (files.has(name)) throw new Fault(`--file: two files would both be "${name}". Give a folder that holds both.`);
      if (files.size >= MOST_FILES || statSync(path).size > room) throw tooMuch();
      const contents = readFileSync(path);
      const upload = isUtf8(contents) ? contents.toString() : { base64: contents.toString('base64') };
      room -= Buffer.byteLength(JSON.stringify({ [name]: upload }));
      if (room < 0) throw tooMuch();
      files.set(name, upload);
    }
    if (files.size === before) throw new Fault(`--file: "${given}" holds no files, hidden ones aside.`);
  }
  return Object.fromEntries(files);
}
