import { cpSync, globSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

/** The SQLite files of the runs in a state folder. */
const runFiles = (state) =>
  globSync(join(state, '**/*-Run/*.sqlite')).filter((file) => !file.endsWith('metadata.sqlite'));

/** Queries a copy, so that the server finds the files just as a crash left them. */
export function queryRuns(state, query) {
  const copy = mkdtempSync(join(tmpdir(), 'edaha-copy-'));
  try {
    cpSync(state, copy, { recursive: true });
    return runFiles(copy).flatMap((file) => {
      using database = new DatabaseSync(file);
      return database.prepare(query).all();
    });
  } finally {
    rmSync(copy, { recursive: true });
  }
}
