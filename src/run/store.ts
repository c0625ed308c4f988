import type { Answer } from '../tree/control.ts';
import type { Packed } from '../tree/messages.ts';
import { openTree } from '../tree/open.ts';
import { type Effect, EFFECTS, FRAMES, type Node, type RunState, takeUnsaved, type Tree } from '../tree/state.ts';
import { FileTable } from '../workspace/table.ts';
import { MIGRATIONS } from './formats.ts';
import { formatOf, migrate } from './migrations.ts';
import { firstPage } from './packing.ts';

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
    return openTree(run, nodes, this.all<Effect>(EFFECTS).values().toArray(), now);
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

  /** The whole of one of the run's own journals, whose entries are never long enough for R2. */
  all<Value>(journal: string): Map<string, Value> {
    const rows = this.#sql.exec<Row>('SELECT key, data FROM journal WHERE node = ?', journal);
    return new Map(Iterator.from(rows).map(({ key, data }) => [key, JSON.parse(data) as Value]));
  }

  /** It looks through every node's journal, so it is only for explaining a refusal. */
  findAnswer(question: string): Answer | undefined {
    const [row] = this.#sql.exec<Row>('SELECT data FROM journal WHERE key = ?', `answer:${question}`);
    return row && (JSON.parse(row.data) as Answer);
  }

  /** A page of a journal, without the long values, whose keys sort last and which are read one by one. */
  entries(node: string, after: string): Row[] {
    const query = `SELECT key, data FROM journal WHERE node = ? AND key > ? AND key < 'value:' ORDER BY key`;
    return firstPage(this.#sql.exec<Row>(query, node, after), ({ data }) => data.length);
  }
}
