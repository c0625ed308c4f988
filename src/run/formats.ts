// The formats in which a Run has been stored, each with its way to the next.
import { effectOf, idempotencyKey } from '../step/effect-keys.ts';
import type { Frame } from '../step/frame.ts';
import { isObject, type Json, type JsonObject } from '../json.ts';
import type { Turn } from '../step/entries.ts';
import { type Effect, EFFECTS, FRAMES, type Node, ROOT, ROUNDS, type RunState } from '../tree/state.ts';
import { FILE_TABLES } from '../workspace/table.ts';
import type { Migrations } from './migrations.ts';

/** The entries whose keys start so, by the rest of their keys. One that is in R2 is null. */
function entriesOf<Value>(sql: SqlStorage, node: string, prefix: string): Map<string, Value | null> {
  const query = 'SELECT key, data FROM journal WHERE node = ? AND key >= ? AND key < ?';
  const rows = sql.exec<{ key: string; data: string }>(query, node, prefix, `${prefix}~`).toArray();
  return new Map(rows.map(({ key, data }) => [key.slice(prefix.length), data[0] === '@' ? null : JSON.parse(data)]));
}

const put = (sql: SqlStorage, journal: string, key: string, value: object) =>
  sql.exec('INSERT INTO journal VALUES (?, ?, ?)', journal, key, JSON.stringify(value));

/** Each call that a node's journal shows, with what its idempotency key can have been made from. */
function callsOf(sql: SqlStorage, node: Node): { call: string; tool: string; args: JsonObject; places: string[] }[] {
  if (node.model === null) {
    const steps = entriesOf<Frame>(sql, FRAMES, node.frame!).get('')?.agent.steps;
    return Array.from(entriesOf<JsonObject>(sql, node.id, 'effect:arguments '), ([key, args]) => {
      const call = key.split(' ')[1]!;
      const [turn = 0, position = 0] = call.split('.').map(Number);
      return { call, tool: steps?.[turn]?.[position]?.tool ?? '', args: args ?? {}, places: [call] };
    });
  }
  const turns = [...entriesOf<Turn>(sql, node.id, 'turn:')].sort(([a], [b]) => Number(a) - Number(b));
  const calls = turns.flatMap(([turn, stored]) =>
    (stored?.reply ?? [])
      .filter((block) => block.type === 'tool_use')
      .map(({ name, input }, at) => ({ call: `${turn}.${at}`, tool: name, args: isObject(input) ? input : {} })),
  );
  const alike = Map.groupBy(calls, ({ tool, args }) => JSON.stringify([tool, args]));
  return [...alike.values()].flatMap((same) => same.map((one) => ({ ...one, places: Object.keys(same) })));
}

/** One that is in R2 is too long to show, but it is known. */
const resultOf = (stored: Json | undefined) =>
  stored === null ? { value: '(a long result)' } : isObject(stored) ? stored : undefined;

/** Format 1 kept an effect under its key alone. Its tool and arguments are those of the call that gives that key. */
function listEffects(sql: SqlStorage, run: RunState, node: Node): void {
  const stored = entriesOf<Json>(sql, node.id, `effect:${run.id}`);
  for (const { call, tool, args, places } of stored.size ? callsOf(sql, node) : []) {
    const keys = places.map((place) => idempotencyKey(run.id, node.id, tool, place, args));
    const key = keys.find((one) => stored.has(one.slice(run.id.length)));
    if (!key) continue;
    const result = stored.get(key.slice(run.id.length));
    stored.delete(key.slice(run.id.length));
    const made = effectOf(tool, args, resultOf(result));
    const effect: Effect = { ...made, key, node: node.id, round: node.round, at: 0, holder: { node: node.id, call } };
    put(sql, EFFECTS, key, effect);
  }
  // An earlier resume took these calls back, and left only their results.
  for (const [rest, result] of stored) {
    const made = effectOf('(a tool whose name and arguments were not kept)', {}, resultOf(result));
    const effect: Effect = { ...made, key: run.id + rest, node: node.id, round: 1, at: 0, holder: null };
    put(sql, EFFECTS, effect.key, effect);
  }
}

/** Format 1 kept no list of rounds, and only the last one's ending. */
function listRounds(sql: SqlStorage, run: RunState, root: Node): RunState['conversation'] {
  const messages = entriesOf<string>(sql, ROOT, 'message:');
  for (let round = 2; round <= run.round; round++) {
    const message = messages.get(String(round)) ?? null;
    put(sql, ROUNDS, `${round} start`, { kind: message === null ? 'resume' : 'message', message });
  }
  if (run.endedAt !== null) put(sql, ROUNDS, `${run.round} end`, { ...run.ending, endedAt: run.endedAt });
  const rounds = Array.from(messages.keys(), Number).sort((a, b) => a - b);
  const isAnswered = root.status === 'done';
  return {
    messages: rounds,
    answeredIn: rounds.length ? rounds[0]! - 1 : isAnswered ? run.round : null,
    // A resume there went on with the latest message, as it does here once the task is done.
    wasDone: rounds.length > 0 || run.ending?.status === 'done',
    isFollowUp: rounds.length > 0,
  };
}

/** Format 1 named the limit that was met only in its sentence. */
function needsOf({ limitMet, limits }: RunState): RunState['needs'] {
  const name = (['nodes', 'fetches', 'depth', 'budget'] as const).find((one) => limitMet?.includes(one));
  return name ? { [name]: limits[name] } : {};
}

function toFormat2(sql: SqlStorage): void {
  const [row] = sql.exec<{ state: string }>('SELECT state FROM run');
  if (!row) return;
  const run = JSON.parse(row.state) as RunState;
  const nodes = sql.exec<{ state: string }>('SELECT state FROM nodes ORDER BY position').toArray();
  for (const { state } of nodes) {
    const node = JSON.parse(state) as Node;
    const hold = node.hold && { ...node.hold, inputUsd: node.hold.usd, usdPerToken: 0 };
    sql.exec('UPDATE nodes SET state = ? WHERE position = ?', JSON.stringify({ ...node, hold, idleMs: 0 }), node.order);
    listEffects(sql, run, node);
    if (node.id === ROOT) run.conversation = listRounds(sql, run, node);
  }
  const options = { ...run.options, timezone: 'UTC', unattended: false };
  const added = { options, searchNodes: 0, dearestSearchUsd: 0, needs: needsOf(run), heardAt: 0, idleMs: 0 };
  sql.exec('UPDATE run SET state = ?', JSON.stringify({ ...run, ...added }));
}

export const MIGRATIONS: Migrations = [
  (sql) =>
    sql.exec(`
      CREATE TABLE run (id INTEGER PRIMARY KEY, state TEXT NOT NULL);
      CREATE TABLE nodes (position INTEGER PRIMARY KEY, state TEXT NOT NULL);
      CREATE TABLE journal (node TEXT, key TEXT, data TEXT NOT NULL, PRIMARY KEY (node, key)) WITHOUT ROWID;
      ${FILE_TABLES}
    `),
  toFormat2,
];
