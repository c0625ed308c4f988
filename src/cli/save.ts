import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, normalize, sep } from 'node:path';
import pLimit from 'p-limit';
import type { Client } from '../client/index.ts';
import { Fault, messageOf } from '../errors.ts';
import { count } from '../format.ts';
import { tell } from './output.ts';

const isFolder = (out: string) =>
  out.endsWith('/') || out.endsWith(sep) || statSync(out, { throwIfNoEntry: false })?.isDirectory();

/** Finds out before a run is paid for that its report will have somewhere to go. */
export function checkOut(out: string | undefined) {
  if (out === undefined) return;
  try {
    const folder = isFolder(out) ? out : dirname(out);
    mkdirSync(folder, { recursive: true });
    accessSync(existsSync(out) ? out : folder, constants.W_OK);
  } catch (error) {
    throw new Fault(`--out cannot write to "${out}": ${messageOf(error)}`);
  }
}

async function saveFolder(client: Client, id: string, report: string | null, folder: string) {
  const paths = (await client.files(id)).map(({ path }) => path);
  const stray = paths.find((path) => isAbsolute(path) || normalize(path).split(sep)[0] === '..');
  if (stray) throw new Fault(`The workspace file "${stray}" would land outside ${folder}.`, 'forbidden');

  const name = paths.some((path) => path.toLowerCase() === 'report.md') ? `report-${id}.md` : 'report.md';
  if (report !== null) saveReport(report, join(folder, name));
  await pLimit(8).map(paths, async (path) => {
    const file = join(folder, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, await client.file(id, path));
  });
  if (paths.length > 0) tell(`Saved ${count(paths.length, 'workspace file')} in ${folder}`);
}

function saveReport(report: string, file: string) {
  writeFileSync(file, report);
  tell(`Saved the report as ${file}`);
}

/** A file gets the report; a folder gets the workspace too. */
export async function save(client: Client, id: string, report: string | null, out: string) {
  if (isFolder(out)) await saveFolder(client, id, report, out);
  else if (report !== null) saveReport(report, out);
}
