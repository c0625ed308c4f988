// The workspace is all the disk that a run has: its top is `/`, `.` and `~` at once.
import { Fault } from '../errors.ts';

const LONGEST_NAME = 255;
const LONGEST_PATH = 1000;

/** A file or folder's one spelling; the top is ''. */
export function placeOf(given: string): string {
  const refusal = (why: string) => new Fault(`The path ${JSON.stringify(given.slice(0, 200))} ${why}.`);
  if (given.length > LONGEST_PATH) throw refusal(`is over ${LONGEST_PATH} characters long`);
  if (/[\p{Cc}\p{Cs}]/u.test(given)) throw refusal('holds a control character');
  const rooted = given.normalize().replace(/^(~|[a-z]:)(?=[/\\]|$)/i, '');
  const names: string[] = [];
  for (const name of rooted.split(/[/\\]/)) {
    if (Buffer.byteLength(name) > LONGEST_NAME) throw refusal(`has a name over ${LONGEST_NAME} bytes long`);
    if (name === '..' && !names.length) throw refusal('leads out of the workspace');
    if (name === '..') names.pop();
    else if (name && name !== '.') names.push(name);
  }
  return names.join('/');
}

export function pathOf(given: string): string {
  const path = placeOf(given);
  if (!path || /[/\\]$/.test(given)) throw new Fault(`"${given}" names a folder, and a file is needed.`);
  return path;
}

/** `a/b/c` lies in `a` and `a/b`. */
export const foldersOf = (path: string): string[] =>
  Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));

/** A path as seen from a folder that holds it. */
export const within = (folder: string, path: string): string => (folder ? path.slice(folder.length + 1) : path);
