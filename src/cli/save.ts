// `--out`: a run's report and files, saved so that nothing is lost on either side.
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, isAbsolute, join, normalize, parse, relative, resolve, sep } from 'node:path';
import pLimit from 'p-limit';
import type { Client } from '../client/index.ts';
import { Fault, messageOf } from '../errors.ts';
import { count, someOf } from '../format.ts';
import { hashOf, sha256 } from '../hash.ts';
import type { RunSummary } from '../tree/views.ts';
import { tell } from './output.ts';
import { type Versions, verdictOn } from './overwrite.ts';

export type Changes = Awaited<ReturnType<Client['changes']>>;

/** What a model writes here would run, or redirect secrets, without anyone having looked at it. */
const PROTECTED = /(^|\/)(\.git|\.edaha|\.dev\.vars)(\/|$)/i;

export const isFolder = (out: string) =>
  out.endsWith('/') || out.endsWith(sep) || statSync(out, { throwIfNoEntry: false })?.isDirectory();

/** Finds out before a run is paid for that its report will have somewhere to go. */
export function checkOut(out: string | undefined) {
  if (out === undefined) return;
  try {
    const folder = isFolder(out) ? out : dirname(out);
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
    this.#backups = join(state, 'replaced', hashOf(`${run.id} ${resolve(folder)}`));
    if (mkdirSync(state, { recursive: true, mode: 0o700 })) writeFileSync(join(state, '.gitignore'), '*\n');
  }

  #recordOf(file: string) {
    return join(this.#state, 'saved', hashOf(resolve(file)));
  }

  #versionsOf(file: string, old: Buffer, uploaded: string | null): Versions {
    const { mtimeMs, ctimeMs } = statSync(file);
    const record = this.#recordOf(file);
    const [digest, run] = existsSync(record) ? readFileSync(record, 'utf8').split(' ') : [];
    const saved = digest ? { digest, byThisRun: run === this.#run.id } : null;
    // A file that was moved into place keeps its old time of modification.
    return { local: sha256(old), isOlder: Math.max(mtimeMs, ctimeMs) < this.#since, uploaded, saved };
  }

  #write(file: string, bytes: Uint8Array, old?: Buffer) {
    try {
      if (!old?.equals(bytes)) write(file, bytes);
    } catch (error) {
      // A full disk leaves the file cut short.
      if (old) writeFileSync(file, old);
      throw error;
    }
    write(this.#recordOf(file), `${sha256(bytes)} ${this.#run.id}`);
  }

  /** False if a newer edit, or a folder, is there. */
  #tryToPut(file: string, bytes: Uint8Array, uploaded: string | null): boolean {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats && !stats.isFile()) return false;
    const old = stats && readFileSync(file);
    const verdict = old && !old.equals(bytes) ? verdictOn(this.#versionsOf(file, old, uploaded)) : 'replace';
    if (verdict === 'conflict') return false;
    if (verdict === 'back up') {
      write(join(this.#backups, relative(this.#folder, file)), old!);
      this.#backedUp.push(file);
    }
    this.#write(file, bytes, old);
    return true;
  }

  /** Gives the name that it was saved under. */
  put(file: string, bytes: Uint8Array, uploaded: string | null = null): string {
    if (this.#tryToPut(file, bytes, uploaded)) return file;
    const { dir, name, ext } = parse(file);
    for (let number = 1; ; number++) {
      const beside = join(dir, `${name}-${this.#run.id}${number > 1 ? `-${number}` : ''}${ext}`);
      if (!this.#tryToPut(beside, bytes, null)) continue;
      this.conflict(`${file} has changed since the run began, and is kept. The run's version is ${beside}`);
      return beside;
    }
  }

  /** Whether an earlier run left the file, and nobody has touched it. */
  isStaleCopy(file: string): boolean {
    if (!existsSync(this.#recordOf(file)) || !statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    const { local, saved, isOlder } = this.#versionsOf(file, readFileSync(file), null);
    return isOlder && local === saved?.digest;
  }

  conflict(text: string) {
    this.hasConflicts = true;
    tell(`Conflict: ${text}`);
  }

  tellBackups() {
    if (this.#backedUp.length === 0) return;
    tell(`Replaced ${someOf(this.#backedUp.toSorted())}. What was there is in ${relative('.', this.#backups)}`);
  }
}

interface Saving {
  client: Client;
  run: RunSummary;
  report: string | null;
  changes: Changes;
  state: string;
}

async function saveFolder({ client, run, report, changes }: Saving, saver: Saver, folder: string) {
  const paths = (await client.files(run.id)).map(({ path }) => path);
  const stray = paths.find((path) => isAbsolute(path) || normalize(path).split(sep)[0] === '..');
  if (stray) throw new Fault(`The workspace file "${stray}" would land outside ${folder}.`, 'forbidden');

  const present = readdirSync(folder);
  const isEmpty = present.every((name) => ['.gitkeep', '.DS_Store', '.edaha'].includes(name));
  const uploads = new Map(changes.map(({ path, uploaded }) => [path, uploaded]));
  const saved: string[] = [];
  await pLimit(8).map(paths, async (path) => {
    const file = join(folder, path);
    const wantsCopy = isEmpty || saver.isStaleCopy(file);
    if (!wantsCopy && !uploads.has(path)) return;
    const bytes = await client.file(run.id, path);
    const uploaded = uploads.get(path) ?? null;
    if (!wantsCopy && sha256(bytes) === uploaded) return;
    const refuse = (why: string) => saver.conflict(`${file} is not saved: ${why}. --out with a new folder gets it.`);
    if (present.length > 0 && PROTECTED.test(path)) return refuse('a run may not write there');
    try {
      if (saver.put(file, bytes, uploaded) === file) saved.push(path);
    } catch (error) {
      if (!['ENOTDIR', 'EEXIST', 'EACCES'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
      refuse(messageOf(error));
    }
  });
  if (saved.length > 0) tell(`Saved ${count(saved.length, 'file')} in ${folder}: ${someOf(saved.toSorted())}`);
  const left = changes.filter(({ path, removed }) => removed && existsSync(join(folder, path))).map(({ path }) => path);
  if (left.length > 0) tell(`The run removed ${someOf(left)}, but --out deletes nothing.`);

  const name = paths.some((path) => /^report\.md(\/|$)/i.test(path)) ? `report-${run.id}.md` : 'report.md';
  if (report !== null) tell(`Saved the report as ${saver.put(join(folder, name), Buffer.from(report))}`);
}

/** A file gets the report; a folder gets the run's files too. Gives false after a conflict. */
export async function save(saving: Saving, out: string): Promise<boolean> {
  const { report } = saving;
  const saver = new Saver(saving, isFolder(out) ? out : dirname(out));
  if (isFolder(out)) await saveFolder(saving, saver, out);
  else if (report === null) tell('There is no report to save yet.');
  // A device or a pipe, such as /dev/stdout, holds nothing to lose.
  else if (existsSync(out) && (!statSync(out).isFile() || out.startsWith('/dev/std'))) writeFileSync(out, report);
  else tell(`Saved the report as ${saver.put(out, Buffer.from(report))}`);
  saver.tellBackups();
  return !saver.hasConflicts;
}
