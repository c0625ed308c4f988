import { DurableObject } from 'cloudflare:workers';
import pLimit from 'p-limit';
import type { Env } from '../env.ts';
import { hasCode, isFault, messageOf } from '../errors.ts';
import { withoutQueries } from '../format.ts';
import { deployed } from '../run/deployed.ts';
import { isGoing } from '../run/going.ts';
import { migrate, type Migrations } from '../run/migrations.ts';
import type { NewRun } from '../run/request.ts';
import { runIdOf, startRun } from '../run/start.ts';
import { dutiesOf, type Duty } from './duties.ts';
import { sendNotice } from './notice.ts';
import { type Known, reckon } from './rule.ts';
import type { Standing } from './view.ts';

const MIGRATIONS: Migrations = [
  (sql) => sql.exec('CREATE TABLE duties (id TEXT PRIMARY KEY, state TEXT NOT NULL)'),
  // Each timing had only its upcoming occurrence. Counting from there revives one that a wrong date had silenced.
  (sql) =>
    sql.exec(`
      UPDATE duties SET state = json_set(json_remove(state, '$.upcoming'), '$.progress', json((
        SELECT json_group_object(key, json_object('first', value, 'upcoming', value, 'gaps', json_array()))
        FROM json_each(state, '$.upcoming')
      )))
    `),
];

interface State extends Standing {
  progress: Known;
  /** Stored before the run is started, so that no crash leaves a run going that the next one would overlap. */
  attempted: string | null;
}

const FRESH: State = { progress: {}, attempted: null, lastRun: null, overdue: null };

/** The run is there already if a crash came between its start and the note of it, even if the request has changed. */
async function startOnce(env: Env, request: NewRun, key: string): Promise<void> {
  try {
    await startRun(env, request, key);
  } catch (error) {
    if (!hasCode(error, 'conflict')) throw error;
  }
}

/** Remembers which occurrences have had their run. */
export class Timetable extends DurableObject<Env> {
  readonly #inTurn = pLimit(1);

  get #sql(): SqlStorage {
    return migrate(this.ctx.storage, MIGRATIONS);
  }

  /** Starts whatever is due. Ticks may be doubled, missed or out of order. */
  tick(now: number): Promise<void> {
    return this.#inTurn(async () => {
      const duties = dutiesOf(deployed(this.env).library);
      const states = this.states();
      for (const id of states.keys()) if (!duties.has(id)) this.#sql.exec('DELETE FROM duties WHERE id = ?', id);
      await Promise.all(Array.from(duties, ([id, duty]) => this.#attend(id, duty, states.get(id) ?? FRESH, now)));
    });
  }

  states(): Map<string, State> {
    const rows = this.#sql.exec<{ id: string; state: string }>('SELECT * FROM duties').toArray();
    return new Map(rows.map(({ id, state }) => [id, JSON.parse(state) as State]));
  }

  async #attend(id: string, { agent, schedules }: Duty, known: State, now: number): Promise<void> {
    const { due, before, after } = reckon(schedules, known.progress, now);
    let state = known;
    const note = (changes: Partial<State>) => this.#store(id, (state = { ...state, ...changes }));
    note({ progress: before });
    if (due === undefined) return note({ overdue: null });

    const { at, since, timezone } = due;
    const holdBack = async (reason: string, needsMending = false) => {
      const news = `The scheduled run of ${agent.name} has not started. ${reason}`;
      if (reason !== known.overdue?.reason) {
        console.error(news);
        if (needsMending) await sendNotice(this.env, agent, `schedule ${id} ${since}`, news);
      }
      note({ overdue: { since, reason } });
    };
    const key = `schedule ${id} ${at}`;
    const { attempted } = known;
    const { prompt, input } = schedules[0]!;
    try {
      if (attempted && attempted !== runIdOf(key) && (await isGoing(this.env, attempted))) {
        return await holdBack(`It waits for run ${attempted}, which is still going.`);
      }
      note({ attempted: runIdOf(key) });
      await startOnce(this.env, { agent: agent.name, prompt, input, timezone, deliver: true }, key);
      note({ progress: after, lastRun: runIdOf(key), overdue: null });
    } catch (error) {
      await holdBack(withoutQueries(messageOf(error)), isFault(error));
    }
  }

  #store(id: string, state: State): void {
    const upsert = `INSERT INTO duties VALUES (?, ?)
      ON CONFLICT (id) DO UPDATE SET state = excluded.state WHERE state != excluded.state`;
    this.#sql.exec(upsert, id, JSON.stringify(state));
  }
}

export const timetableOf = (env: Env) => env.TIMETABLE.getByName('schedules');
