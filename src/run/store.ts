import type { Packed } from '../tree/messages.ts';
import { openTree } from '../tree/open.ts';
import { FRAMES, type Node, type RunState, takeUnsaved, type Tree } from '../tree/state.ts';
import { FILE_TABLES, FileTable } from '../workspace/table.ts';
import { formatOf, migrate, type Migrations } from './migrations.ts';
import { firstPage } from './packing.ts';

const MIGRATIONS: Migrations = [
  (sql) =>
    sql.exec(`
      CREATE TABLE run (id INTEGER PRIMARY KEY, state TEXT NOT NULL);
      CREATE TABLE nodes (position INTEGER PRIMARY KEY, state TEXT NOT NULL);
      CREATE TABLE journal (node TEXT, key TEXT, data TEXT NOT NULL, PRIMARY KEY (node, key)) WITHOUT ROWID;
      ${FILE_TABLES}
    `),
  (sql) =>
    sql.exec(
      `UPDATE run SET state = json_insert(state, '$.options.timezone', 'UTC', '$.options.unattended', json('false'))`,
    ),
];

export type Row = { key: string; data: Packed };

/** A run's tree, its nodes' journals and the map of its files, in SQLite. */
export class Store {
  readonly files: FileTable;
  readonly #storage: DurableObjectStorage;
  readonly #sql: SqlStorage;
  readonly #savedFrames = new Set<string>();

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
    this.#sql = storage.sql;
    this.files = new FileTable(storage);
  }

  create(): void {
    this.#savedFrames.clear();
    migrate(this.#storage, MIGRATIONS);
  }

  load(now: number): Tree | undefined {
    if (formatOf(this.#sql) === 0) return undefined;
    migrate(this.#storage, MIGRATIONS);
    const run = JSON.parse(this.#sql.exec<{ state: string }>('SELECT state FROM run').one().state) as RunState;
    const rows = this.#sql.exec<{ state: string }>('SELECT state FROM nodes ORDER BY position');
    const nodes = Iterator.from(rows).map(({ state }) => JSON.parse(state) as Node);
    return openTree(run, nodes, now);
  }

  /** Writes with no `await` between them commit as one, and nothing leaves the object until they have. */
  save(tree: Tree): boolean {
    const { run, nodes, entries } = takeUnsaved(tree);
    const sql = this.#sql;
    if (run) sql.exec('INSERT OR REPLACE INTO run VALUES (1, ?)', JSON.stringify(tree.run));
    for (const node of nodes) sql.exec('INSERT OR REPLACE INTO nodes VALUES (?, ?)', node.order, JSON.stringify(node));
    for (const { node, key, data } of entries) {
      if (node === FRAMES && this.#savedFrames.has(key)) continue;
      if (node === FRAMES) this.#savedFrames.add(key);
      if (data === null) sql.exec('DELETE FROM journal WHERE node = ? AND key = ?', node, key);
      else sql.exec('INSERT OR REPLACE INTO journal VALUES (?, ?, ?)', node, key, data);
    }
    return run;
  }

  entry(node: string, key: string): Packed | null {
    const [row] = this.#sql.exec<Row>('SELECT data FROM journal WHERE node = ? AND key = ?', node, key);
    return row?.data ?? null;
  }

  /** A page of a journal, without the long values, whose keys sort last and which are read one by one. */
  entries(node: string, after: string): Row[] {
    const query = `SELECT key, data FROM journal WHERE node = ? AND key > ? AND key < 'value:' ORDER BY key`;
    return firstPage(this.#sql.exec<Row>(query, node, after), ({ data }) => data.length);
  }
}
