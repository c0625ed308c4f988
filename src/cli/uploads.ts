import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { Fault } from '../errors.ts';
import { someOf } from '../format.ts';
import { LARGEST_BODY_MB } from '../run/sizes.ts';
import { placeOf } from '../workspace/paths.ts';
import type { Uploads } from '../workspace/uploads.ts';
import type { FileRules } from './file-rules.ts';
import { filesIn, holdsSecrets, isWithin } from './folder-files.ts';
import { tell } from './output.ts';
import type { Sources } from './sources.ts';

const MOST_FILES = 1000;

const tooMuch = () =>
  new Fault(
    `--file: a run starts with at most ${MOST_FILES} files and ${LARGEST_BODY_MB} MB, of which a file that is not text takes a third more than its size.`,
    'too_large',
  );

const OWN_FLAG = ' A --file of its own sends one.';

function tellLeftOut(paths: string[], why: string, remedy = '') {
  if (paths.length > 0) tell(`Left out, as ${why}: ${someOf(paths)}.${remedy}`);
}

function* sourcesOf(given: string, state?: string): Generator<[path: string, name: string]> {
  const stats = statSync(given, { throwIfNoEntry: false });
  if (!stats) throw new Fault(`--file: there is no "${given}".`);
  const root = basename(given).replace(/^\.\.$/, '.');
  if (!stats.isDirectory()) return yield [given, root];

  const folder = realpathSync.native(given);
  const ownState = state && existsSync(state) && realpathSync.native(state);
  const secrets: string[] = [];
  const links: string[] = [];
  for (const name of filesIn(folder)) {
    const path = join(given, name);
    if (ownState && isWithin(ownState, join(folder, name))) continue;
    if (holdsSecrets(name)) secrets.push(path);
    // A link is how a folder reaches outside itself.
    else if (lstatSync(path).isSymbolicLink()) links.push(path);
    else yield [path, posix.join(root, name)];
  }
  tellLeftOut(secrets, 'they may hold secrets', OWN_FLAG);
  tellLeftOut(links, 'they are links', OWN_FLAG);
}

interface Setting {
  state?: string;
  rules?: FileRules;
  /** The files go to a deployment, which may lack this project's rules. */
  isRemote?: boolean;
}

/** A run's first workspace. Each file or folder goes in under its own name; `.` gives what is in it. */
export function readUploads(paths: string[], { state, rules, isRemote }: Setting = {}) {
  const sources: Sources = new Map();
  const files = new Map<string, Uploads[string]>();
  // The limit is on the request, so files count as they are sent.
  let room = LARGEST_BODY_MB * 2 ** 20;
  for (const given of paths) {
    const before = files.size;
    const denied: string[] = [];
    for (const [path, name] of sourcesOf(given, state)) {
      if (files.has(name)) throw new Fault(`--file: two files would both be "${name}". Give a folder that holds both.`);
      const entry = join(realpathSync.native(dirname(path)), basename(path));
      const places = [...new Set([resolve(path), entry, statSync(path).isFile() ? realpathSync.native(path) : entry])];
      const denial = isRemote ? rules?.denied('read', places) : undefined;
      if (denial && path === given) throw new Fault(`--file: reading ${path} is ${denial.why}.`);
      if (denial) {
        denied.push(path);
        continue;
      }
      const rule = rules?.escaped('read', places, name);
      if (rule) {
        const remedy = "Leave it out, or give --file . at the project's top.";
        throw new Fault(
          `--file: reading ${relative('.', path)} is ${rule.why}, which would not hold for it as "${name}". ${remedy}`,
        );
      }
      sources.set(placeOf(name), places);
      if (files.size >= MOST_FILES || statSync(path).size > room) throw tooMuch();
      const contents = readFileSync(path);
      const upload = isUtf8(contents) ? contents.toString() : { base64: contents.toString('base64') };
      room -= Buffer.byteLength(JSON.stringify({ [name]: upload }));
      if (room < 0) throw tooMuch();
      files.set(name, upload);
    }
    tellLeftOut(denied, 'a Read rule denies them');
    if (files.size === before) throw new Fault(`--file: "${given}" holds no files, hidden and ignored ones aside.`);
  }
  return { files: Object.fromEntries(files), sources };
}
