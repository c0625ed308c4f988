// A state folder as text: one SQL file for each class of Durable Object and for R2's index, and R2's contents as JSON.
import { isUtf8 } from 'node:buffer';
import { globSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { deserialize, serialize } from 'node:v8';

/** Long values are made of this, and a dump holds only how often it repeats. */
export const FILLER = 'Heat pumps move heat. ';

const BLOBS = 'blobs.json';
const HEADING = '-- database ';
/** Milliseconds, also when padded with a zero or given in nanoseconds. */
const TIME = /(?<=\b0?)[1-9]\d{12}(?=(?:0{6})?\b)/g;
/** Only times this close to the writing move with it. Those of a schedule are further off, and stay. */
const NEAR_MS = 30 * 86_400_000;

/** Times become offsets, so that a restored folder has the same age on any date. */
const shorten = (text, writtenAt) =>
  text
    .replaceAll(TIME, (time) => (Math.abs(time - writtenAt) < NEAR_MS ? `<time ${time - writtenAt}>` : time))
    .replaceAll(
      new RegExp(`(?:${RegExp.escape(FILLER)}){20,}`, 'g'),
      (run) => `<filler ${run.length / FILLER.length}>`,
    );

const expand = (text, writtenAt) =>
  text
    .replaceAll(/<time (-?\d+)>/g, (_, offset) => writtenAt + Number(offset))
    .replaceAll(/<filler (\d+)>/g, (_, count) => FILLER.repeat(count));

/** Values of the key-value API, which workerd keeps in V8's format, are shown as `v8(JSON)`. */
const literalOf = (table, column) =>
  table === '_cf_KV' && column === 'value' ? `'v8(' || quote(from_v8(value)) || ')'` : `quote("${column}")`;

function statementsOf(file) {
  using database = new DatabaseSync(file);
  database.function('from_v8', (bytes) => JSON.stringify(deserialize(bytes)));
  const column = (query) => database.prepare(query).all().flatMap(Object.values);
  const schema = `FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'`;
  const rows = column(`SELECT name ${schema} AND type = 'table'`).flatMap((table) => {
    const values = column(`SELECT name FROM pragma_table_info('${table}')`).map((name) => literalOf(table, name));
    return column(`SELECT 'INSERT INTO ${table} VALUES (' || concat_ws(', ', ${values.join()}) || ')' FROM ${table}`);
  });
  return rows.length ? [...column(`SELECT sql ${schema}`), ...rows] : [];
}

const contentOf = (bytes) => (isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString('base64') });
const bytesOf = (content) => (typeof content === 'string' ? content : Buffer.from(content.base64, 'base64'));

/** Gives the files of a dump by name. The server must be down. */
export function dumpState(state) {
  const find = (pattern) => globSync(pattern, { cwd: state }).toSorted();
  const files = {};
  for (const path of find('{do,r2}/*/*.sqlite')) {
    const statements = statementsOf(join(state, path));
    const name = `${basename(dirname(path)).split('-').at(-1)}.sql`;
    if (statements.length) files[name] = `${files[name] ?? ''}${HEADING}${path}\n${statements.join(';\n')};\n`;
  }
  const blobs = find('r2/*/blobs/*').map((path) => [path, contentOf(readFileSync(join(state, path)))]);
  files[BLOBS] = `${JSON.stringify(Object.fromEntries(blobs), null, 2)}\n`;
  return files;
}

export function saveDump(folder, files, writtenAt) {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), shorten(text, writtenAt));
}

/** Gives the files of a dump by name, as if it had been made at `writtenAt`. */
export const loadDump = (folder, writtenAt) =>
  Object.fromEntries(
    readdirSync(folder).map((name) => [name, expand(readFileSync(join(folder, name), 'utf8'), writtenAt)]),
  );

export function restoreState(state, files) {
  function place(path) {
    mkdirSync(dirname(join(state, path)), { recursive: true });
    return join(state, path);
  }
  for (const [path, content] of Object.entries(JSON.parse(files[BLOBS]))) writeFileSync(place(path), bytesOf(content));
  const dumps = Object.entries(files).flatMap(([name, text]) =>
    name.endsWith('.sql') ? text.split(HEADING).slice(1) : [],
  );
  for (const dump of dumps) {
    const [path] = dump.split('\n', 1);
    using database = new DatabaseSync(place(path));
    database.function('v8', (json) => serialize(JSON.parse(json)));
    database.exec(`BEGIN; ${dump.slice(path.length)} COMMIT`);
  }
}
