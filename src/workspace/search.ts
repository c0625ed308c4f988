// Finding a pattern's lines in one text.
import type { RE2JS } from 're2js';
import { Fault } from '../errors.ts';

/** A match costs at most the text's length times the pattern's size. */
const LONGEST_MATCH_WORK = 2e8;
const WORK_BETWEEN_PAUSES = 1e7;

export interface Search {
  regex: RE2JS;
  multiline: boolean;
  /** Called now and then, so that other steps get a turn and the search can be stopped. */
  pause: () => Promise<void>;
}

/** Gives a function from a text's lines to the positions of those that match. */
export function searcher({ regex, multiline, pause }: Search): (lines: string[]) => Promise<number[]> {
  const size = regex.programSize();
  let work = 0;
  const isDue = (length: number): boolean => {
    if (length * size > LONGEST_MATCH_WORK) throw new Fault('The pattern is too intricate for so long a text.');
    work += (length + 1) * size;
    if (work < WORK_BETWEEN_PAUSES) return false;
    work = 0;
    return true;
  };

  async function byLine(lines: string[]): Promise<number[]> {
    const found: number[] = [];
    for (const [at, line] of lines.entries()) {
      if (isDue(line.length)) await pause();
      if (regex.test(line)) found.push(at);
    }
    return found;
  }

  async function acrossLines(lines: string[]): Promise<number[]> {
    const text = lines.join('\n');
    const matcher = regex.matcher(text);
    const found = new Set<number>();
    for (let line = 0, lineStart = 0, end = 0; line < lines.length;) {
      // Each match may have had to look at all that was left.
      if (isDue(text.length - end)) await pause();
      if (!matcher.find()) break;
      end = matcher.end();
      const last = Math.max(matcher.start(), end - 1);
      for (; lineStart + lines[line]!.length < last; lineStart += lines[line++]!.length + 1)
        if (lineStart + lines[line]!.length >= matcher.start()) found.add(line);
      found.add(line);
    }
    return [...found];
  }

  return multiline ? acrossLines : byLine;
}
