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
  (sql) =>
    sql.exec(`
      ALTER TABLE marks ADD COLUMN claimed INTEGER NOT NULL DEFAULT 0;
      ALTER TABLE marks ADD COLUMN inherited INTEGER NOT NULL DEFAULT 1;
    `),
];

/** An item has one or two. */
const MOST_MARKS = 200_000;
const DAY = 86_400_000;

const marksOf = ([select, ...keys]: Sighting) => keys.map((key) => select + key);

const dayOf = (time: number) => Math.floor(time / DAY);

/** Takes over a claim. A mark keeps its run, and only gets the new day. */
const UPSERT = `INSERT INTO marks VALUES (?, ?, ?, ?, 0) ON CONFLICT (mark) DO UPDATE
  SET day = excluded.day, run = iif(claimed, excluded.run, run), claimed = min(claimed, excluded.claimed)
  WHERE day < excluded.day OR claimed AND (run != excluded.run OR NOT excluded.claimed)`;

interface Claims {
  /** For each item, whether it is now this run's. */
  granted: boolean[];
  /** The runs whose claims stood in the way. */
  holders: string[];
}

/**
 * The items that one root's runs have seen. A run claims an item when it selects it, and marks it when it has answered.
 * A claim counts only while its run is going, so no ending has to release it, and a resumed run has it back.
 */
export class Seen extends DurableObject<Env> {
  get #sql(): SqlStorage {
    return migrate(this.ctx.storage, MIGRATIONS);
  }

  /** Marks of format 1 know no input, and took any `item` field for a link. Each passes to the items that it stood for. */
  #inherit(sightings: Sighting[], former: Sighting[], now: number): void {
    const sql = this.#sql;
    const query = 'SELECT run FROM marks WHERE mark IN (SELECT value FROM json_each(?)) AND inherited';
    const spent: string[] = [];
    for (const [at, old] of former.entries()) {
      const sighting = sightings[at]!;
      const [row] =
        old.join() === sighting.join() ? [] : sql.exec<{ run: string }>(query, JSON.stringify(marksOf(old))).toArray();
      if (!row) continue;
      for (const mark of marksOf(sighting)) sql.exec(UPSERT, mark, row.run, dayOf(now), 0);
      // Left in place, it would hide every later item with that field.
      if (old[1] !== sighting[1]) spent.push(...marksOf(old));
    }
    for (const mark of spent) sql.exec('DELETE FROM marks WHERE mark = ? AND inherited', mark);
  }

  /** `ended` names runs whose claims no longer count. What a run claimed or marked itself is still new to it. */
  claim(sightings: Sighting[], run: string, ended: string[], now: number, former: Sighting[] = []): Claims {
    this.#inherit(sightings, former, now);
    const query = 'SELECT run, claimed FROM marks WHERE mark IN (SELECT value FROM json_each(?)) AND run != ?';
    const sql = this.#sql;
    const holders = new Set<string>();
    const owners = sightings.map((one) =>
      sql.exec<{ run: string; claimed: number }>(query, JSON.stringify(marksOf(one)), run).toArray(),
    );
    const granted = sightings.map((one, at) => {
      const marker = owners[at]!.find(({ claimed }) => !claimed)?.run;
      const holder = marker ? undefined : owners[at]!.find((owner) => !ended.includes(owner.run))?.run;
      if (holder) holders.add(holder);
      // An item that is marked stays so under its new keys, and counts as shown today.
      else for (const mark of marksOf(one)) sql.exec(UPSERT, mark, marker ?? run, dayOf(now), marker ? 0 : 1);
      return !marker && !holder;
    });
    return { granted, holders: [...holders] };
  }

  /** When there are too many, those go that no feed has shown for longest. */
  mark(sightings: Sighting[], run: string, now: number): void {
    const sql = this.#sql;
    let written = 0;
    for (const mark of sightings.flatMap(marksOf)) written += sql.exec(UPSERT, mark, run, dayOf(now), 0).rowsWritten;
    const trim = 'DELETE FROM marks WHERE mark IN (SELECT mark FROM marks ORDER BY day DESC LIMIT -1 OFFSET ?)';
    if (written) sql.exec(trim, MOST_MARKS);
  }

  unmark(run: string): void {
    this.#sql.exec('DELETE FROM marks WHERE run = ?', run);
  }
}

export const seenBy = (env: Env, root: string) => env.SEEN.getByName(root);

/** `sightings` are those of the root's answer, if it gave one. It may be repeated. */
export async function markSeen(env: Env, run: RunState, sightings: Sightings | undefined): Promise<void> {
  if (!sightings?.reached.length || run.ending?.status === 'cancelled') return;
  await seenBy(env, run.agent).mark(sightings.reached, run.id, Date.now());
}

/** The items of a report that reached nobody are new again. One that reached anyone is not repeated to them. */
export async function unmarkUndelivered(env: Env, run: RunState, deliveries: Delivery[]): Promise<void> {
  const reports = deliveries.filter(({ kind }) => kind === 'report');
  if (reports.length && reports.every(({ status }) => status === 'failed')) await seenBy(env, run.agent).unmark(run.id);
}
