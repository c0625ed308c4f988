import { DurableObject } from 'cloudflare:workers';
import type { Env } from '../env.ts';
import { Fault, type FaultCode, isFault } from '../errors.ts';
import { hashOf } from '../hash.ts';
import type { Destination } from '../library/definition.ts';
import { wakeBy } from '../run/alarm.ts';
import { migrate, type Migrations } from '../run/migrations.ts';
import { act, type Arrival, conversationOf, notify, openAgents } from './act.ts';
import type { Incoming } from './channel.ts';
import { readButton } from './choices.ts';
import { costs, type Intent, intentOf } from './intent.ts';
import { hourlyCap } from './settings.ts';

const MIGRATIONS: Migrations = [
  (sql) =>
    sql.exec(`
      CREATE TABLE events (
        key TEXT PRIMARY KEY, at INTEGER NOT NULL, counted INTEGER NOT NULL DEFAULT 0, work TEXT, outcome TEXT
      );
      CREATE INDEX events_by_time ON events (at);
      CREATE INDEX events_to_do ON events (at) WHERE work IS NOT NULL;
      CREATE TABLE places (place TEXT PRIMARY KEY, run TEXT NOT NULL);
      CREATE INDEX places_by_run ON places (run);
    `),
];

const HOUR_MS = 3_600_000;
/** Longer than any signature or date is accepted for. */
const REMEMBERED_MS = 24 * HOUR_MS;
const RETRY_MS = 2000;
/** A reply can arrive before the service has said what id it gave the message replied to. */
const OVERTAKES_BY_MS = 5000;
const LOOK_AGAIN_MS = 500;
const GIVE_UP_MS = 10 * 60_000;
const PASSING = new Set<FaultCode | undefined>(['rate_limited', 'unavailable']);

export type Outcome = { run?: string; fault?: { message: string; code: FaultCode } };

/** The intent is stored before it is acted on, so that a second try does the same thing. */
type Work = Arrival & { intent?: Intent };

const keyOf = ({ from, id }: Incoming) => hashOf(`${from.channel} ${id}`);
const placeOf = ({ channel, to }: Destination, kind: 'thread' | 'person', id: string) =>
  JSON.stringify([channel, to, kind, id]);

export const inboxOf = (env: Env) => env.INBOX.getByName('chat');

/** What people have said, each thing once; the hourly cap; and which run each thread and person is talking to. */
export class Inbox extends DurableObject<Env> {
  readonly #working = new Map<string, Promise<void>>();

  get #sql(): SqlStorage {
    return migrate(this.ctx.storage, MIGRATIONS);
  }

  /** Only stores it, so that the service has its acknowledgement in time and a crash after that loses nothing. */
  async receive(said: Incoming, site: string | undefined): Promise<void> {
    if (this.#isStray(said) && !this.#runAt(said, 'person', said.from.person)) return;
    const work: Work = { key: keyOf(said), at: Date.now(), said, site };
    this.#sql.exec('DELETE FROM events WHERE at < ? AND work IS NULL', work.at - REMEMBERED_MS);
    this.#sql.exec(
      'INSERT OR IGNORE INTO events (key, at, work) VALUES (?, ?, ?)',
      work.key,
      work.at,
      JSON.stringify(work),
    );
    await wakeBy(this.ctx.storage);
  }

  /** For a caller that waits for each outcome, and so needs no queue to keep its order. Null during an outage. */
  async outcomeOf(said: Incoming): Promise<Outcome | null> {
    await this.#workOn(keyOf(said));
    const [row] = this.#sql.exec<{ outcome: string | null }>('SELECT outcome FROM events WHERE key = ?', keyOf(said));
    const outcome = JSON.parse(row?.outcome ?? 'null') as Outcome | null;
    // A program that is told to try later does so under the same id.
    if (PASSING.has(outcome?.fault?.code)) this.#sql.exec('DELETE FROM events WHERE key = ?', keyOf(said));
    return outcome;
  }

  bind(run: string, chat: Destination, ids: string[], kind: 'thread' | 'person' = 'thread'): void {
    for (const id of ids) this.#sql.exec('INSERT OR REPLACE INTO places VALUES (?, ?)', placeOf(chat, kind, id), run);
  }

  forget(run: string): void {
    this.#sql.exec('DELETE FROM places WHERE run = ?', run);
  }

  /** In order, as what a person says may follow from what they said before. */
  override async alarm(): Promise<void> {
    const rows = this.#sql.exec<{ key: string }>('SELECT key FROM events WHERE work IS NOT NULL ORDER BY at, rowid');
    for (const { key } of rows.toArray()) await this.#workOn(key);
  }

  #workOn(key: string): Promise<void> {
    const working = this.#working.get(key) ?? this.#attempt(key).finally(() => this.#working.delete(key));
    this.#working.set(key, working);
    return working;
  }

  async #attempt(key: string): Promise<void> {
    const [row] = this.#sql.exec<{ work: string }>('SELECT work FROM events WHERE key = ? AND work IS NOT NULL', key);
    if (!row) return;
    const work = JSON.parse(row.work) as Work;
    if (this.#isStray(work.said) && Date.now() - work.at < OVERTAKES_BY_MS) {
      return wakeBy(this.ctx.storage, Date.now() + LOOK_AGAIN_MS);
    }
    try {
      const outcome = JSON.stringify(await this.#handle(work));
      this.#sql.exec('UPDATE events SET work = NULL, outcome = ? WHERE key = ?', outcome, key);
    } catch (error) {
      console.error(error);
      await wakeBy(this.ctx.storage, Date.now() + RETRY_MS);
    }
  }

  async #handle(work: Work): Promise<Outcome> {
    const { from } = work.said;
    try {
      if (Date.now() - work.at > GIVE_UP_MS)
        throw new Fault('That could not be done in time. Send it again.', 'unavailable');
      const run = await act(this.env, work, work.intent ?? (await this.#decide(work)));
      if (run) this.bind(run, from, [from.person], 'person');
      if (run && from.thread) this.bind(run, from, [from.thread]);
      return { run };
    } catch (error) {
      if (!isFault(error)) throw error;
      this.#sql.exec('UPDATE events SET counted = 0 WHERE key = ?', work.key);
      await notify(this.env, work, error.message);
      return { fault: { message: error.message, code: error.code } };
    }
  }

  async #decide(work: Work): Promise<Intent> {
    const { said, key } = work;
    const named = said.choice === undefined ? said.named?.run : readButton(said.choice).run;
    const [pointedAt, latest] = await Promise.all([
      conversationOf(this.env, named ?? this.#runAt(said, 'thread', said.under), work),
      conversationOf(this.env, said.named ? undefined : this.#runAt(said, 'person', said.from.person), work),
    ]);
    const intent = intentOf(said, { open: openAgents(this.env), pointedAt, latest });
    if (costs(intent)) this.#mustHaveRoom();
    const decided = JSON.stringify({ ...work, intent });
    this.#sql.exec('UPDATE events SET work = ?, counted = ? WHERE key = ?', decided, Number(costs(intent)), key);
    return intent;
  }

  #mustHaveRoom(): void {
    const cap = hourlyCap(this.env);
    const query = 'SELECT count(*) AS used FROM events WHERE counted AND at > ?';
    if (this.#sql.exec<{ used: number }>(query, Date.now() - HOUR_MS).one().used < cap) return;
    throw new Fault(`Chat has met its cap of ${cap} runs and follow-ups an hour. Try again later.`, 'rate_limited');
  }

  /** Talk under a message that no run is known by. */
  #isStray(said: Incoming): boolean {
    return said.manner === 'overheard' && !this.#runAt(said, 'thread', said.under);
  }

  #runAt({ from }: Incoming, kind: 'thread' | 'person', id: string | undefined): string | undefined {
    const [row] = this.#sql.exec<{ run: string }>(
      'SELECT run FROM places WHERE place = ?',
      placeOf(from, kind, id ?? ''),
    );
    return row?.run;
  }
}
