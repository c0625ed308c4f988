import { DurableObject } from 'cloudflare:workers';
import type { Env } from '../env.ts';
import { migrate, type Migrations } from '../run/migrations.ts';
import type { RunState } from '../tree/state.ts';
import type { Delivery } from '../tree/views.ts';
import type { Sighting, Sightings } from './sightings.ts';

const MIGRATIONS: Migrations = [
  (sql) =>
    sql.exec(`
      CREATE TABLE marks (mark TEXT PRIMARY KEY, run TEXT NOT NULL, day INTEGER NOT NULL) WITHOUT ROWID;
      CREATE INDEX marks_by_day ON marks (day);
    `),
];

/** An item has one or two. */
const MOST_MARKS = 200_000;
const DAY = 86_400_000;

const marksOf = ([select, ...keys]: Sighting) => keys.map((key) => select + key);

/** The items that one root's finished runs have seen. */
export class Seen extends DurableObject<Env> {
  get #sql(): SqlStorage {
    return migrate(this.ctx.storage, MIGRATIONS);
  }

  /** What a run marked itself is still new to it when it is resumed. */
  areNew(sightings: Sighting[], run: string): boolean[] {
    const query = 'SELECT mark FROM marks WHERE mark IN (SELECT value FROM json_each(?)) AND run != ?';
    const sql = this.#sql;
    return sightings.map((one) => !sql.exec(query, JSON.stringify(marksOf(one)), run).toArray().length);
  }

  /** When there are too many, those go that no feed has shown for longest. */
  mark(sightings: Sighting[], run: string, now: number): void {
    const upsert = `INSERT INTO marks VALUES (?, ?, ?)
      ON CONFLICT (mark) DO UPDATE SET day = excluded.day WHERE day < excluded.day`;
    const sql = this.#sql;
    let written = 0;
    for (const mark of sightings.flatMap(marksOf)) {
      written += sql.exec(upsert, mark, run, Math.floor(now / DAY)).rowsWritten;
    }
    const trim = 'DELETE FROM marks WHERE mark IN (SELECT mark FROM marks ORDER BY day DESC LIMIT -1 OFFSET ?)';
    if (written) sql.exec(trim, MOST_MARKS);
  }

  unmark(run: string): void {
    this.#sql.exec('DELETE FROM marks WHERE run = ?', run);
  }
}

export const seenBy = (env: Env, root: string) => env.SEEN.getByName(root);

/** For a run whose root has answered. It may be repeated. */
export async function markSeen(env: Env, run: RunState, sightings: Sightings | undefined): Promise<void> {
  if (!sightings?.reached.length || run.ending?.status === 'cancelled') return;
  await seenBy(env, run.agent).mark(sightings.reached, run.id, Date.now());
}

/** The items of a report that reached nobody are new again. One that reached anyone is not repeated to them. */
export async function unmarkUndelivered(env: Env, run: RunState, deliveries: Delivery[]): Promise<void> {
  const reports = deliveries.filter(({ kind }) => kind === 'report');
  if (reports.length && reports.every(({ status }) => status === 'failed')) await seenBy(env, run.agent).unmark(run.id);
}
