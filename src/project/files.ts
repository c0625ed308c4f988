// Writing into a project, in the current folder, without replacing anything of the user's.
import { appendFileSync, existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export const textOf = (file: string) => (existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : '');

export const newlineOf = (text: string) => (text.includes('\r\n') ? '\r\n' : '\n');

/** False if there was one already. */
export function create(file: string, contents: string): boolean {
  if (lstatSync(file, { throwIfNoEntry: false })) return false;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, contents, { flag: 'wx' });
  return true;
}

/** False if .gitignore had them all. */
export function ignoreInGit(names: string[]): boolean {
  const text = textOf('.gitignore');
  const listed = text.split('\n').map((line) => line.trim().replace(/^\/|\/$/g, ''));
  const missing = names.filter((name) => !listed.includes(name));
  const lines = [...(/(^|\n)$/.test(text) ? [] : ['']), ...missing, ''];
  if (missing.length) appendFileSync('.gitignore', lines.join(newlineOf(text)));
  return missing.length > 0;
}
