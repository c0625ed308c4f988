import { DatabaseSync } from 'node:sqlite';

const SQLITE_BUSY = 5;

/**
 * Gives the function that releases the lock, or null if another holds it. SQLite is Node's one way to the system's
 * file locks, which end with their process and so are never stale.
 */
export function tryLock(file: string): (() => void) | null {
  const database = new DatabaseSync(file, { timeout: 100 });
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => database.close();
  } catch (error) {
    database.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return null;
    throw error;
  }
}
