// Models write these patterns, so they run on RE2, which never backtracks.
import { RE2JS } from 're2js';
import { Fault, messageOf } from '../errors.ts';
import { placeOf } from './paths.ts';

const LONGEST_PATTERN = 2000;

const GLOB_PART = /(?<=^|[/{,])\*\*(?:\/|$)|\[[^\]]+\]|[^]/gu;
const WILDCARDS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };
const IN_BRACES: Record<string, string> = { '{': '(?:', ',': '|', '}': ')' };

function compile(source: string, flags: number, written: string): RE2JS {
  if (written.length > LONGEST_PATTERN) throw new Fault(`The pattern is over ${LONGEST_PATTERN} characters long.`);
  try {
    return RE2JS.compile(source, flags);
  } catch (error) {
    throw new Fault(`Bad pattern ${written}: ${messageOf(error)}. Look-arounds and back-references are not supported.`);
  }
}

export function regexOf(pattern: string, { ignoreCase = false, multiline = false }): RE2JS {
  const flags = (ignoreCase ? RE2JS.CASE_INSENSITIVE : 0) | (multiline ? RE2JS.DOTALL | RE2JS.MULTILINE : 0);
  return compile(pattern, flags, pattern);
}

/** With `anyDepth`, a pattern without a slash is matched against a file's name. */
export function globOf(pattern: string, anyDepth = false): (path: string) => boolean {
  let braces = 0;
  const source = placeOf(pattern).replace(GLOB_PART, (part) => {
    if (part === '{') braces++;
    const inBraces = braces > 0 ? IN_BRACES[part] : undefined;
    if (part === '}' && braces > 0) braces--;
    return inBraces ?? WILDCARDS[part] ?? (/^\[./.test(part) ? part.replace(/^\[!/, '[^') : RE2JS.quote(part));
  });
  const folders = anyDepth && !/\/./.test(pattern) ? WILDCARDS['**/'] : '';
  const regex = compile(`${folders}${source}`, 0, pattern);
  return (path) => regex.testExact(path);
}
