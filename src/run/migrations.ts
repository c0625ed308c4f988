import { Fault } from '../errors.ts';

/** Entry N takes a store from format N to format N + 1. Released entries never change. */
export type Migrations = ((sql: SqlStorage) => void)[];

/** 0 when nothing is stored. Asking writes nothing, so a look at an unknown run leaves nothing behind. */
export function formatOf(sql: SqlStorage): number {
  const exists = sql.exec(`SELECT 1 FROM sqlite_master WHERE name = 'format'`).toArray().length > 0;
  return exists ? sql.exec<{ version: number }>('SELECT version FROM format').one().version : 0;
}

/** Gives the store, in its latest format. */
export function migrate(storage: DurableObjectStorage, migrations: Migrations): SqlStorage {
  const { sql } = storage;
  const format = formatOf(sql);
  if (format === migrations.length) return sql;
  if (format > migrations.length) {
    const known = `this edaha reads up to format ${migrations.length}`;
    throw new Fault(`This was stored in format ${format}, and ${known}. Upgrade edaha to open it.`, 'conflict');
  }
  storage.transactionSync(() => {
    for (const migration of migrations.slice(format)) migration(sql);
    sql.exec('CREATE TABLE IF NOT EXISTS format (id INTEGER PRIMARY KEY, version INTEGER NOT NULL)');
    sql.exec('INSERT OR REPLACE INTO format VALUES (1, ?)', migrations.length);
  });
  return sql;
}
