import { DurableObject } from 'cloudflare:workers';
import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';
import { folded, termsOf } from '../search.ts';
import { summaryOf } from '../tree/show.ts';
import type { Tree } from '../tree/state.ts';
import { isActive, type RunStatus, type RunSummary } from '../tree/views.ts';
import { migrate, type Migrations } from './migrations.ts';
import { firstPage } from './packing.ts';

const searchedIn = ({ id, agent, prompt, reason }: RunSummary) => folded([id, agent, prompt, reason].join('\n'));

const MIGRATIONS: Migrations = [
  (sql) =>
    sql.exec(`
      CREATE TABLE runs (
        id TEXT PRIMARY KEY, place TEXT NOT NULL, agent TEXT NOT NULL, active INTEGER NOT NULL,
        revision INTEGER NOT NULL, summary TEXT NOT NULL
      );
      CREATE INDEX runs_by_place ON runs (place);
      CREATE INDEX runs_by_agent ON runs (agent, place);
      CREATE INDEX active_runs ON runs (place) WHERE active = 1;
      CREATE TABLE reports (id TEXT PRIMARY KEY, agent TEXT NOT NULL, place TEXT NOT NULL, round INTEGER NOT NULL);
      CREATE INDEX reports_by_agent ON reports (agent, place);
    `),
  (sql) => {
    sql.exec(`
      ALTER TABLE runs ADD COLUMN status TEXT NOT NULL DEFAULT '';
      ALTER TABLE runs ADD COLUMN searched TEXT NOT NULL DEFAULT '';
      UPDATE runs SET status = summary ->> 'status', summary = json_insert(
        summary, '$.idleMs', 0, '$.followUp', json('false'),
        '$.questionCount', json_array_length(summary, '$.questions'),
        '$.resume', json(iif(summary ->> 'status' IN ('partial', 'failed', 'cancelled'), '{"limits":{}}', 'null'))
      );
      CREATE INDEX runs_by_status ON runs (status, place);
    `);
    // SQLite knows the case of ASCII alone. One row is held at a time, however long the list is.
    const after = (id: string) =>
      sql.exec<{ summary: string }>('SELECT summary FROM runs WHERE id > ? ORDER BY id LIMIT 1', id).toArray()[0];
    for (let row = after(''); row;) {
      const run = JSON.parse(row.summary) as RunSummary;
      sql.exec('UPDATE runs SET searched = ? WHERE id = ?', searchedIn(run), run.id);
      row = after(run.id);
    }
  },
];

export interface RunQuery {
  limit: number;
  cursor?: string | undefined;
  agent?: string | undefined;
  active?: boolean | undefined;
  status?: RunStatus | undefined;
  q?: string | undefined;
}

const PLACE = /^\d{14}-\w+$/;
const placeOf = ({ createdAt, id }: RunSummary) => `${String(createdAt).padStart(14, '0')}-${id}`;

/** The list of runs, newest first. A running run's row is up to one tick old. */
export class Catalog extends DurableObject<Env> {
  get #sql(): SqlStorage {
    return migrate(this.ctx.storage, MIGRATIONS);
  }

  put(run: RunSummary, revision: number): void {
    this.#sql.exec(
      `INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
       SET active = excluded.active, revision = excluded.revision, summary = excluded.summary,
           status = excluded.status, searched = excluded.searched
       WHERE excluded.revision > revision`,
      run.id,
      placeOf(run),
      run.agent,
      Number(isActive(run)),
      revision,
      JSON.stringify(run),
      run.status,
      searchedIn(run),
    );
    if (run.trial || run.followUp || (run.status !== 'done' && run.status !== 'partial')) return;
    this.#sql.exec('INSERT OR REPLACE INTO reports VALUES (?, ?, ?, ?)', run.id, run.agent, placeOf(run), run.round);
  }

  remove(id: string): void {
    this.#sql.exec('DELETE FROM runs WHERE id = ?', id);
    this.#sql.exec('DELETE FROM reports WHERE id = ?', id);
  }

  /** A root's newest reports. There are several, as the first may be being written or deleted. */
  latestReports(agent: string): { id: string; round: number }[] {
    const query = 'SELECT id, round FROM reports WHERE agent = ? ORDER BY place DESC LIMIT 20';
    return this.#sql.exec<{ id: string; round: number }>(query, agent).toArray();
  }

  list({ limit, cursor, agent, active, status, q = '' }: RunQuery): { runs: RunSummary[]; cursor: string | null } {
    if (cursor && !PLACE.test(cursor)) throw new Fault('cursor must be one that an earlier page gave.');
    const terms = termsOf(q);
    const filters = Object.entries({
      'place < ?': cursor || '~',
      'agent = ?': agent,
      'status = ?': status,
      // LIKE takes at most 50 bytes here, and would read `%` and `_` as wildcards.
      'NOT EXISTS (SELECT 1 FROM json_each(?) WHERE instr(searched, value) = 0)': terms[0] && JSON.stringify(terms),
    }).filter(([, value]) => value);
    const where = filters.map(([condition]) => condition).join(' AND ') + (active ? ' AND active = 1' : '');
    const rows = this.#sql.exec<{ summary: string }>(
      `SELECT summary FROM runs WHERE ${where} ORDER BY place DESC LIMIT ?`,
      ...filters.map(([, value]) => value),
      limit + 1,
    );
    const found = rows.toArray();
    const page = firstPage(found.slice(0, limit), ({ summary }) => summary.length);
    const runs = page.map(({ summary }) => JSON.parse(summary) as RunSummary);
    return { runs, cursor: found.length > runs.length ? placeOf(runs.at(-1)!) : null };
  }
}

export const catalogOf = (env: Env) => env.CATALOG.getByName('runs');

/** Fifty long questions would not fit a row. */
const LISTED_QUESTION_CHARACTERS = 20_000;

export function listRun(env: Env, tree: Tree) {
  const summary = summaryOf(tree);
  const questions = firstPage(summary.questions, (one) => JSON.stringify(one).length, LISTED_QUESTION_CHARACTERS);
  return catalogOf(env).put({ ...summary, questions }, tree.run.revision);
}
