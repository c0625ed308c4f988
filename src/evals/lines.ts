import { parseJson } from '../json.ts';
import { Fault, messageOf } from '../errors.ts';

export const RESULTS = 'results.jsonl';

/** Each line's value and number. A last line with no end is one that its writer never finished: `torn` hears of it. */
export function* jsonLines(file: string, text: string, torn: (line: number) => void): Generator<[unknown, number]> {
  const lines = text.split(/\r\n?|\n/);
  for (const [at, line] of lines.entries()) {
    if (!line.trim()) continue;
    let value: unknown;
    try {
      value = parseJson(line.trim());
    } catch (error) {
      if (at === lines.length - 1 && line.startsWith('{')) return torn(at + 1);
      const cause = `This line is not JSON (${messageOf(error)}).`;
      throw new Fault(`${file}:${at + 1}: ${cause} The file must be UTF-8, with one JSON object on each line.`);
    }
    yield [value, at + 1];
  }
}
