import { DurableObject } from 'cloudflare:workers';
import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';
import { summaryOf } from '../tree/show.ts';
import type { Tree } from '../tree/state.ts';
import { isActive, type RunSummary } from '../tree/views.ts';
import { migrate, type Migrations } from './migrations.ts';
import { firstPage } from './packing.ts';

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
];

export interface RunQuery {
  limit: number;
  cursor?: string | undefined;
  agent?: string | undefined;
  active?: boolean | undefined;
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
      `INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
       SET active = excluded.active, revision = excluded.revision, summary = excluded.summary
       WHERE excluded.revision > revision`,
      run.id,
      placeOf(run),
      run.agent,
      Number(isActive(run)),
      revision,
      JSON.stringify(run),
    );
    if (run.trial || (run.status !== 'done' && run.status !== 'partial')) return;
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

  list({ limit, cursor, agent, active }: RunQuery): { runs: RunSummary[]; cursor: string | null } {
    if (cursor && !PLACE.test(cursor)) throw new Fault('cursor must be one that an earlier page gave.');
    const filters = `${agent === undefined ? '' : 'AND agent = ?'} ${active ? 'AND active = 1' : ''}`;
    const rows = this.#sql.exec<{ summary: string }>(
      `SELECT summary FROM runs WHERE place < ? ${filters} ORDER BY place DESC LIMIT ?`,
      cursor || '~',
      ...(agent === undefined ? [] : [agent]),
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
