// formats/ keeps a stored run for each format. EDAHA_KEEP_FORMAT=1 writes the one for the current format.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { call, httpError, startEdaha, turns } from '../support/index.js';
import { runFiles } from './state.js';

const FOLDER = join(import.meta.dirname, 'formats');
/** Without those of the runtime, whose names start with `_`. */
const OWN_TABLES = `FROM sqlite_master WHERE tbl_name NOT GLOB '_*' AND tbl_name NOT GLOB 'sqlite_*'`;

const tablesOf = (database) =>
  database
    .prepare(`SELECT name ${OWN_TABLES} AND type = 'table'`)
    .all()
    .map(({ name }) => name);
const column = (database, query) => database.prepare(query).all().flatMap(Object.values);

function dump(database) {
  const rows = tablesOf(database).flatMap((table) => {
    const values = column(database, `SELECT name FROM pragma_table_info('${table}')`).map((name) => `quote("${name}")`);
    return column(
      database,
      `SELECT 'INSERT INTO ${table} VALUES (' || concat_ws(', ', ${values.join()}) || ')' FROM ${table}`,
    );
  });
  return `${[...column(database, `SELECT sql ${OWN_TABLES} AND sql NOT NULL`), ...rows].join(';\n')};\n`;
}

/** Leaves a partial run, and lets `change` at its database while the server is down. */
async function withStoredRun(change) {
  const lead = turns(
    [
      call('Write', { file_path: 'notes.md', content: 'Notes' }),
      ...['a', 'b'].map((prompt) => call('Agent', { subagent_type: 'leaf', prompt, as: prompt })),
    ],
    call('Return', { template: '{{ a }} {{ b }}' }),
    'One is missing',
  );
  const edaha = await startEdaha({
    agents: { lead: { tools: 'Agent, Write' }, leaf: { tools: [] } },
    script: { lead, leaf: ({ prompt }) => (prompt === 'a' ? 'Kept' : httpError(400)) },
  });
  onTestFinished(() => edaha.close());
  const { id } = await (await edaha.request('POST', '/runs', { agent: 'lead' }, { 'idempotency-key': 'kept' })).json();
  await edaha.wait(id);
  await edaha.local().close();
  const database = new DatabaseSync(runFiles(join(edaha.folder, '../state'))[0]);
  try {
    change(database);
  } finally {
    database.close();
  }
  await edaha.restart();
  edaha.reset();
  edaha.script({ lead, leaf: 'Redone' });
  return { edaha, id };
}

test('a run in the current format is kept, and one in a newer format is refused and left as it is', async () => {
  let format;
  const { edaha, id } = await withStoredRun((database) => {
    [format] = column(database, 'SELECT version FROM format');
    if (process.env.EDAHA_KEEP_FORMAT) writeFileSync(join(FOLDER, `${format}.sql`), dump(database));
    database.exec('UPDATE format SET version = 999');
  });
  expect(readdirSync(FOLDER), 'run this file with EDAHA_KEEP_FORMAT=1').toContain(`${format}.sql`);
  for (const method of ['DELETE', 'GET']) {
    const response = await edaha.request(method, `/runs/${id}`);
    expect(response.status).toBe(409);
    expect((await response.json()).error.message).toMatch(/format 999.*Upgrade edaha/);
  }
});

test.for(readdirSync(FOLDER))('the run in %s opens, and resumes where it stopped', async (file) => {
  const { edaha, id } = await withStoredRun((database) => {
    for (const table of tablesOf(database)) database.exec(`DROP TABLE ${table}`);
    database.exec(readFileSync(join(FOLDER, file), 'utf8'));
  });
  expect(await edaha.get(`/runs/${id}`)).toMatchObject({ status: 'partial', nodeCount: 3, usage: { calls: 4 } });
  expect((await edaha.get(`/runs/${id}/nodes/root`)).turns).toHaveLength(3);
  await edaha.post(`/runs/${id}/resume`);
  expect(await edaha.wait(id)).toMatchObject({ run: { status: 'done' }, report: 'Kept Redone\n' });
  expect(JSON.stringify(await edaha.get(`/runs/${id}/files`))).toContain('notes.md');
  expect(edaha.model.requests.map(({ agent }) => agent)).toEqual(['leaf', 'lead']);
});
