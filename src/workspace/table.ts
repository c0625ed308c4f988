// A run's map from paths to contents, in its SQLite.
import { Fault } from '../errors.ts';
import { type Change, type ChangedFile, type Listed, STARTER, type StoredFile, type Unseen } from './changes.ts';
import { LARGEST_FILE, MB, MOST_FILES, MOST_WRITTEN } from './limits.ts';
import { foldersOf } from './paths.ts';

export const FILE_TABLES = `
  CREATE TABLE workspace (version INTEGER NOT NULL, files INTEGER NOT NULL, written INTEGER NOT NULL);
  INSERT INTO workspace VALUES (0, 0, 0);
  CREATE TABLE files (path TEXT PRIMARY KEY, size INTEGER NOT NULL, version INTEGER NOT NULL, replaced INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE parts (path TEXT, position INTEGER, author TEXT NOT NULL, size INTEGER NOT NULL, blob TEXT, start INTEGER, bytes BLOB, unseen TEXT NOT NULL DEFAULT '[]', PRIMARY KEY (path, position));
`;

type FileRow = { size: number; version: number; replaced: number };
type PartRow = { author: string; unseen: string; size: number; blob: string | null; start: number; bytes: ArrayBuffer };

/** `0` follows `/`, so this range holds all that lies in a folder. */
const IN_FOLDER = `path > ?1 || '/' AND path < ?1 || '0'`;

/** Before a path, the key of an upload's digest, which outlives the file's first contents. */
const UPLOADED = 'uploaded:';

export class FileTable {
  readonly #storage: DurableObjectStorage;
  readonly #sql: SqlStorage;

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
    this.#sql = storage.sql;
  }

  /** The file at a place, or the files beneath it. */
  list(place: string): Listed[] {
    const query = `SELECT path, size, version FROM files WHERE ?1 = '' OR path = ?1 OR (${IN_FOLDER}) ORDER BY path`;
    return this.#sql.exec<Pick<Listed, keyof Listed>>(query, place).toArray();
  }

  /** What agents have written, and then the uploads that they have removed. */
  changed(): ChangedFile[] {
    const digests = Array.from(this.#storage.kv.list<string>({ prefix: UPLOADED }));
    const uploads = new Map(digests.map(([key, digest]) => [key.slice(UPLOADED.length), digest]));
    const query = 'SELECT DISTINCT path FROM parts WHERE author != ? ORDER BY path';
    const written = Array.from(this.#sql.exec<{ path: string }>(query, STARTER), ({ path }) => path);
    const describe = (removed: boolean) => (path: string) => ({ path, removed, uploaded: uploads.get(path) ?? null });
    const gone = [...uploads.keys()].filter((path) => !this.#row(path));
    return [...written.map(describe(false)), ...gone.map(describe(true))];
  }

  find(path: string): StoredFile | null {
    const file = this.#row(path);
    if (!file) return null;
    const rows = this.#sql.exec<PartRow>('SELECT * FROM parts WHERE path = ? ORDER BY position', path).toArray();
    const parts = rows.map(({ author, unseen, size, blob, start, bytes }) => ({
      author,
      unseen: JSON.parse(unseen) as Unseen,
      size,
      ...(blob === null ? { bytes: new Uint8Array(bytes) } : { blob, start }),
    }));
    return { path, size: file.size, version: file.version, parts };
  }

  /** Makes all of the changes, or none: a stale one gives false, and one that breaks a rule a Fault. */
  apply(author: string, changes: Change[]): boolean {
    if (changes.some((change) => this.#isStale(change))) return false;
    this.#storage.transactionSync(() => {
      for (const change of changes) this.#make(author, change);
      const { files, written } = this.#sql.exec<{ files: number; written: number }>('SELECT * FROM workspace').one();
      if (files > MOST_FILES) throw new Fault(`A workspace holds at most ${MOST_FILES} files.`, 'too_large');
      if (written > MOST_WRITTEN) throw new Fault(`A run may write at most ${MOST_WRITTEN / MB} MB.`, 'too_large');
    });
    return true;
  }

  #row(path: string): FileRow | undefined {
    return this.#sql.exec<FileRow>('SELECT * FROM files WHERE path = ?', path).toArray()[0];
  }

  #isStale({ path, body, base }: Change): boolean {
    if (base === undefined) return false;
    const file = this.#row(path);
    return file ? (body ? file.replaced : file.version) > base : base > 0;
  }

  #requireRoom(path: string): void {
    const file = foldersOf(path).find((folder) => this.#row(folder));
    if (file) throw new Fault(`${file} is a file, so ${path} cannot lie in it.`);
    if (this.#sql.exec(`SELECT 1 FROM files WHERE ${IN_FOLDER} LIMIT 1`, path).toArray().length)
      throw new Fault(`${path} is a folder, so it cannot be a file too.`);
  }

  #make(author: string, { path, body, append, base, unseen = [], digest }: Change): void {
    const sql = this.#sql;
    if (digest) this.#storage.kv.put(UPLOADED + path, digest);
    const old = this.#row(path);
    if (!old && body) this.#requireRoom(path);
    const count =
      'UPDATE workspace SET version = version + 1, files = files + ?, written = written + ? RETURNING version';
    const { version } = sql.exec<{ version: number }>(count, (body ? 1 : 0) - (old ? 1 : 0), body?.size ?? 0).one();
    const drop = 'DELETE FROM parts WHERE path = ? AND position <= ? RETURNING size';
    const dropped = append ? [] : sql.exec<{ size: number }>(drop, path, base ?? version).toArray();
    if (!body) return void sql.exec('DELETE FROM files WHERE path = ?', path);

    const size = dropped.reduce((left, part) => left - part.size, (old?.size ?? 0) + body.size);
    if (size > LARGEST_FILE) throw new Fault(`${path} would be over ${LARGEST_FILE / MB} MB.`, 'too_large');
    const where = 'blob' in body ? [body.blob, body.start, null] : [null, null, body.bytes];
    const part = [path, append ? version : 0, author, body.size, ...where, JSON.stringify(unseen)];
    sql.exec('INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?)', ...part);
    const replaced = append && old ? old.replaced : version;
    sql.exec('INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)', path, size, version, replaced);
  }
}
