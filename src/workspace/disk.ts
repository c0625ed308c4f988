// The workspace as a shell's disk. A file is fetched when it is first read, and changes stay here until they are taken.
import { type CpOptions, type FsStat, InMemoryFs } from 'just-bash/browser';
import { Fault } from '../errors.ts';
import type { Change, Listed } from './changes.ts';
import { MB } from './limits.ts';
import { foldersOf, pathOf } from './paths.ts';
import type { File } from './read.ts';

const LARGEST_DISK = 48 * MB;
const READ_AHEAD = MB;
const LARGE_FILE = MB / 10;
const SYSTEM_FOLDERS = ['/bin', '/usr', '/proc', '/dev'];
const NULL = '/dev/null';
const DEVICE = /^\/dev\/(null|std(in|out|err)|fd\/\d+)$/;

/** A search looks for these in every folder, without having been told to. */
const PROBED = /\/\.(git|rg)?ignore$/;

/** Throws if the file may not be opened so. */
type Opens = (access: 'read' | 'write', path: string) => void;
type Writing = Parameters<InMemoryFs['writeFile']>;

export class Disk extends InMemoryFs {
  /** What has been fetched, as it then was. */
  readonly fetched = new Map<string, File>();
  /** A command takes any error for a missing file, so one that is no such thing is kept here. */
  failure: unknown;
  readonly #read: (paths: string[]) => Promise<File[]>;
  readonly #opens: Opens;
  readonly #hidden = new Set<string>();
  /** The folders that were listed, and whatever was looked for in vain. */
  readonly #sought = new Set<string>();
  readonly #listed = new Map<string, Listed>();
  readonly #unread = new Map<string, Listed>();
  readonly #replaced = new Set<string>();
  readonly #appended = new Set<string>();
  #fetching: Promise<void> = Promise.resolve();

  constructor(read: (paths: string[]) => Promise<File[]>, opens: Opens) {
    super({}, { maxTotalBytes: LARGEST_DISK });
    this.#read = read;
    this.#opens = opens;
  }

  /** The `hidden` files are not put on the disk at all, so that no command can come by them. */
  async mount(files: Listed[], hidden: Listed[]): Promise<void> {
    for (const { path } of hidden) if (!PROBED.test(`/${path}`)) this.#hidden.add(`/${path}`);
    // The shell fills a new disk with a system's folders, which would get into every listing and search.
    for (const folder of SYSTEM_FOLDERS) await super.rm(folder, { recursive: true, force: true });
    this.writeFileSync(NULL, '');
    this.mkdirSync('/tmp');
    for (const file of files) {
      this.writeFileSync(`/${file.path}`, '');
      this.#listed.set(`/${file.path}`, file);
      this.#unread.set(`/${file.path}`, file);
    }
  }

  /** Whether a command would have come by this file, had it been on the disk. */
  wasSought(path: string): boolean {
    return ['', ...foldersOf(path), path].some((place) => this.#sought.has(`/${place}`));
  }

  async changes(): Promise<Change<Uint8Array>[]> {
    const removals: Change<Uint8Array>[] = [];
    const writes: Change<Uint8Array>[] = [];
    for (const at of new Set([...this.#listed.keys(), ...this.getAllPaths()])) {
      if (DEVICE.test(at)) continue;
      const old = this.fetched.get(at);
      const base = (old ?? this.#listed.get(at))?.version ?? 0;
      const isFile = (await this.exists(at)) && (await super.stat(at)).isFile;
      if (!isFile && base) removals.push({ path: pathOf(at), body: null, base });
      const append = this.#appended.has(at) && !this.#replaced.has(at);
      if (!isFile || (base && !append && !this.#replaced.has(at))) continue;
      const body = await super.readFileBuffer(at);
      if (old && Buffer.compare(body, old.bytes) === 0) continue;
      const path = pathOf(at);
      writes.push(append ? { path, body: body.subarray(old?.size ?? 0), append } : { path, body, base });
    }
    return [...removals, ...writes];
  }

  override async readFileBuffer(path: string) {
    this.#open('read', path);
    await this.#fetch(path);
    const bytes = await super.readFileBuffer(path);
    // A command may work long on a large file. Between such files the isolate's other steps get a turn.
    if (bytes.length > LARGE_FILE) await scheduler.wait(0);
    return bytes;
  }

  override async writeFile(...[path, ...rest]: Writing) {
    if (this.#at(path) === NULL) return;
    this.#open('write', path);
    await super.writeFile(path, ...rest);
    this.#replace(path);
  }

  override async appendFile(...[path, ...rest]: Writing) {
    if (this.#at(path) === NULL) return;
    this.#open('write', path);
    await this.#fetch(path);
    await super.appendFile(path, ...rest);
    this.#appended.add(this.#at(path));
  }

  override async rm(...[path, options]: Parameters<InMemoryFs['rm']>) {
    await super.rm(path, options);
    this.#replace(path);
  }

  override async cp(from: string, to: string, options?: CpOptions) {
    this.#open('read', from);
    await this.#fetch(from);
    await super.cp(from, to, options);
    this.#replace(to);
  }

  override async mv(from: string, to: string) {
    this.#open('read', from);
    await this.#fetch(from);
    await super.mv(from, to);
    for (const path of [from, to]) this.#replace(path);
  }

  override async stat(path: string): Promise<FsStat> {
    if (this.#hidden.has(this.#at(path))) this.#open('read', path);
    await this.exists(path);
    const stat = await super.stat(path);
    return { ...stat, size: this.#unread.get(this.#at(path))?.size ?? stat.size };
  }

  override async exists(path: string) {
    const isThere = await super.exists(path);
    if (!isThere) this.#sought.add(this.#at(path));
    return isThere;
  }

  override lstat = (path: string) => this.stat(path);
  override link = () => Promise.reject(new Error('EPERM: the workspace has no links'));
  override symlink = this.link;

  /** Leaves out `/dev` and `/tmp` until they hold a file of the workspace. */
  override async readdirWithFileTypes(path: string) {
    this.#sought.add(this.#at(path));
    const entries = await super.readdirWithFileTypes(path);
    if (this.#at(path) !== '/') return entries;
    const paths = this.getAllPaths().filter((at) => at !== NULL);
    return entries.filter(
      ({ name, isFile }) => isFile || !/^(dev|tmp)$/.test(name) || paths.some((at) => at.startsWith(`/${name}/`)),
    );
  }

  #at(path: string): string {
    return this.resolvePath('/', path);
  }

  #open(access: Parameters<Opens>[0], path: string): void {
    const at = this.#at(path);
    if (access === 'write' ? !DEVICE.test(at) : this.#listed.has(at) || this.#hidden.has(at))
      this.#opens(access, at.slice(1));
  }

  #replace(path: string): void {
    this.#unread.delete(this.#at(path));
    this.#replaced.add(this.#at(path));
  }

  /** One at a time, as each may bring the files that the next wants. */
  async #fetch(path: string): Promise<void> {
    const at = this.#at(path);
    if (!this.#unread.has(at)) return;
    this.#fetching = this.#fetching.then(() => this.#fetchFrom(at));
    await this.#fetching.catch((error: unknown) => {
      throw (this.failure ??= error);
    });
  }

  /** The more a command has read, the more it is likely to, so a search of many files takes few requests. */
  async #fetchFrom(at: string): Promise<void> {
    const wanted = this.#unread.get(at);
    if (!wanted) return;
    let room = READ_AHEAD;
    const others = this.#unread.values().filter((file) => file !== wanted);
    const ahead = others.take(this.fetched.size).filter(({ size }) => (room -= size) >= 0);
    for (const file of await this.#read([wanted, ...ahead].map(({ path }) => path))) {
      if (!this.#unread.delete(`/${file.path}`)) continue;
      this.fetched.set(`/${file.path}`, file);
      await super.writeFile(`/${file.path}`, file.bytes).catch(() => {
        throw new Fault(`A command may read and write at most ${LARGEST_DISK / MB} MB of files.`);
      });
    }
    if (this.#unread.has(at)) throw new Fault(`Another agent removed ${wanted.path} while the command ran.`);
  }
}
