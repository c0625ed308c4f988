// `--out`: a run's report and files, saved so that nothing is lost on either side.
import {
  accessSync,
  appendFileSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, normalize, parse, relative, resolve, sep } from 'node:path';
import pLimit from 'p-limit';
import type { Client } from '../client/index.ts';
import { Fault, messageOf } from '../errors.ts';
import { count, someOf } from '../format.ts';
import { hashOf, sha256 } from '../hash.ts';
import { isFolder } from '../library/folder.ts';
import type { RunSummary } from '../tree/views.ts';
import type { ChangedFile } from '../workspace/changes.ts';
import { foldersOf } from '../workspace/paths.ts';
import type { FileRules } from './file-rules.ts';
import { filesIn, holdsSecrets } from './folder-files.ts';
import { tell } from './output.ts';
import { conflictIn, isProtected, type Versions } from './overwrite.ts';
import { makeState, sourcesOfRun } from './sources.ts';

/** How long, and for how many saves, replaced files are kept. */
const BACKUP_DAYS = 30;
const MOST_BACKUPS = 500;

export const meansFolder = (out: string) => out.endsWith('/') || out.endsWith(sep) || isFolder(out);

/** Finds out before a run is paid for that its report will have somewhere to go. */
export function checkOut(out: string | undefined) {
  if (out === undefined) return;
  try {
    const folder = meansFolder(out) ? out : dirname(out);
    mkdirSync(folder, { recursive: true });
    accessSync(existsSync(out) ? out : folder, constants.W_OK);
  } catch (error) {
    throw new Fault(`--out cannot write to "${out}": ${messageOf(error)}`);
  }
}

function write(file: string, bytes: Uint8Array | string) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, bytes);
}

/** Each backup's name starts with its time. */
function pruneBackups(folder: string) {
  const oldest = new Date(Date.now() - BACKUP_DAYS * 86_400_000).toISOString().slice(0, 10);
  for (const [at, name] of readdirSync(folder).toSorted().toReversed().entries())
    if (at >= MOST_BACKUPS || name < oldest) rmSync(join(folder, name), { recursive: true, force: true });
}

type Origin = Pick<Versions, 'uploaded' | 'isSource' | 'isWithheld'>;

/** Saves one run's files. The state folder remembers what was saved where, which tells an edit from an earlier save. */
class Saver {
  /** Some file is not where it was asked for. */
  hasConflicts = false;
  readonly #backedUp: string[] = [];
  readonly #run: RunSummary;
  readonly #since: number;
  readonly #state: string;
  readonly #folder: string;
  readonly #backups: string;

  constructor({ run, state }: Saving, folder: string) {
    this.#run = run;
    // This command may have read the uploads some time before the run was made.
    this.#since = Math.min(run.createdAt, performance.timeOrigin);
    this.#state = state;
    this.#folder = folder;
    this.#backups = join(state, 'replaced', `${new Date().toISOString().replaceAll(':', '')}-${run.id}`);
    makeState(state);
  }

  #recordOf(file: string) {
    return join(this.#state, 'saved', hashOf(resolve(file)));
  }

  #versionsOf(file: string, old: Buffer | undefined, origin: Origin): Versions {
    const stats = old && statSync(file);
    const record = this.#recordOf(file);
    const [digest, run] = existsSync(record) ? readFileSync(record, 'utf8').split(' ') : [];
    return {
      ...origin,
      local: old ? sha256(old) : null,
      // A file that was moved into place keeps its old time of modification.
      isOlder: !stats || Math.max(stats.mtimeMs, stats.ctimeMs) < this.#since,
      saved: digest ? { digest, byThisRun: run === this.#run.id } : null,
      isRehearsal: this.#run.rehearsal,
    };
  }

  #replace(file: string, bytes: Uint8Array, old?: Buffer) {
    if (old?.length) {
      write(join(this.#backups, relative(this.#folder, file)), old);
      this.#backedUp.push(file);
    }
    try {
      write(file, bytes);
    } catch (error) {
      // A full disk leaves the file cut short.
      if (old) writeFileSync(file, old);
      throw error;
    }
  }

  /** Gives the reason if it may not. */
  #tryToPut(file: string, bytes: Uint8Array, origin: Origin, isNamed: boolean): string | undefined {
    const stats = (isNamed ? statSync : lstatSync)(file, { throwIfNoEntry: false });
    if (stats && !stats.isFile()) return `is ${stats.isSymbolicLink() ? 'a link' : 'not a file'}, and is kept`;
    const old = stats && readFileSync(file);
    if (!old?.equals(bytes)) {
      const conflict = conflictIn(this.#versionsOf(file, old, origin));
      if (conflict) return conflict;
      this.#replace(file, bytes, old);
    }
    write(this.#recordOf(file), `${sha256(bytes)} ${this.#run.id}`);
    return undefined;
  }

  /** Gives the name that it was saved under. A link is followed only if the person named it. */
  put(file: string, bytes: Uint8Array, origin: Origin = { uploaded: null }, isNamed = origin.isSource ?? false) {
    const conflict = this.#tryToPut(file, bytes, origin, isNamed);
    if (!conflict) return file;
    const { dir, name, ext } = parse(file);
    for (let number = 1; ; number++) {
      const beside = join(dir, `${name}-${this.#run.id}${number > 1 ? `-${number}` : ''}${ext}`);
      if (this.#tryToPut(beside, bytes, { uploaded: null }, false)) continue;
      this.conflict(`${file} ${conflict}. The run's version is ${beside}`);
      return beside;
    }
  }

  conflict(text: string) {
    this.hasConflicts = true;
    tell(`Conflict: ${text}`);
  }

  finish() {
    if (this.#backedUp.length === 0) return;
    tell(`Replaced ${someOf(this.#backedUp.toSorted())}. What was there is in ${relative('.', this.#backups)}`);
    pruneBackups(dirname(this.#backups));
  }
}

interface Saving {
  client: Client;
  run: RunSummary;
  report: string | null;
  changes: ChangedFile[];
  state: string;
  /** Loads the project's rules. */
  rules: () => FileRules;
}

const isLink = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();

async function saveFolder({ client, run, report, changes, state, rules }: Saving, saver: Saver, folder: string) {
  const paths = (await client.files(run.id)).map(({ path }) => path);
  const stray = paths.find((path) => isAbsolute(path) || normalize(path).split(sep)[0] === '..');
  if (stray) throw new Fault(`The workspace file "${stray}" would land outside ${folder}.`, 'forbidden');

  const present = readdirSync(folder);
  const isEmpty = present.every((name) => ['.gitkeep', '.DS_Store', '.edaha'].includes(name));
  const top = realpathSync.native(folder);
  const uploads = new Map(changes.map(({ path, uploaded }) => [path, uploaded]));
  const sources = sourcesOfRun(state, run.id);
  const project = changes.length > 0 ? rules() : undefined;

  /** Why not even a copy may go beside it. */
  function whyNot(path: string, { uploaded, isSource }: Origin): string | undefined {
    const link = !isSource && foldersOf(path).find((one) => isLink(join(top, one)));
    if (link) return `${join(folder, link)} is a link`;
    if (present.length > 0 && isProtected(basename(top), path, uploaded !== null)) return 'a run may not write there';
    const places = [join(top, path), resolve(folder, path), ...(isSource ? sources!.get(path)! : [])];
    const rule = project?.denied('write', places) ?? project?.escaped('write', places, path);
    return rule && `changing it is ${rule.why}`;
  }

  const saved: string[] = [];
  await pLimit(8).map(isEmpty ? paths : paths.filter((path) => uploads.has(path)), async (path) => {
    const file = join(folder, path);
    const bytes = await client.file(run.id, path);
    const origin = {
      uploaded: uploads.get(path) ?? null,
      isSource: sources && (sources.get(path)?.includes(join(top, path)) ?? false),
      isWithheld: () => holdsSecrets(path) || !filesIn(folder, path).some((name) => name === path),
    };
    const refuse = (why: string) => saver.conflict(`${file} is not saved: ${why}. --out with a new folder gets it.`);
    try {
      const isUnchanged = !uploads.has(path) || sha256(bytes) === origin.uploaded;
      if (isUnchanged && (!isEmpty || origin.isSource || existsSync(file))) return;
      const isThere = statSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file).equals(bytes);
      const why = !isUnchanged && !isThere && whyNot(path, origin);
      if (why) refuse(why);
      else if (saver.put(file, bytes, origin) === file) saved.push(path);
    } catch (error) {
      // `invalid` is git's failure to say whether it ignores the file.
      const { code = '' } = error as NodeJS.ErrnoException;
      if (!['ENOTDIR', 'EEXIST', 'EACCES', 'ELOOP', 'invalid'].includes(code)) throw error;
      refuse(messageOf(error));
    }
  });
  if (saved.length > 0) tell(`Saved ${count(saved.length, 'file')} in ${folder}: ${someOf(saved.toSorted())}`);
  const left = changes.filter(({ path, removed }) => removed && existsSync(join(folder, path))).map(({ path }) => path);
  if (left.length > 0) tell(`The run removed ${someOf(left)}, but --out deletes nothing.`);

  const name = paths.some((path) => /^report\.md(\/|$)/i.test(path)) ? `report-${run.id}.md` : 'report.md';
  if (report !== null) tell(`Saved the report as ${saver.put(join(folder, name), Buffer.from(report))}`);
}

/** Adds the report to a device, a pipe or an open stream. To open one anew would empty the file behind it. */
function sendToStream(out: string, report: string): boolean {
  const stats = statSync(out, { throwIfNoEntry: false });
  if (!stats) return false;
  const own = [process.stdout, process.stderr].find(({ fd }) => {
    const { dev, ino } = fstatSync(fd);
    return dev === stats.dev && ino === stats.ino;
  });
  if (own) own.write(report);
  else if (stats.isFile() && !/^\/(dev|proc\/\w+)\/fd\//.test(resolve(out))) return false;
  else appendFileSync(out, report);
  return true;
}

/** A file gets the report; a folder gets the run's files too. Gives false after a conflict. */
export async function save(saving: Saving, out: string): Promise<boolean> {
  const { report } = saving;
  const saver = new Saver(saving, meansFolder(out) ? out : dirname(out));
  try {
    if (meansFolder(out)) await saveFolder(saving, saver, out);
    else if (report === null) tell('There is no report to save yet.');
    else if (!sendToStream(out, report))
      tell(`Saved the report as ${saver.put(out, Buffer.from(report), undefined, true)}`);
  } finally {
    saver.finish();
  }
  return !saver.hasConflicts;
}
