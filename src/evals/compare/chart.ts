// Bars of text, which show wherever Markdown does and in a terminal too.
import { oneLine } from '../../cli/output.ts';
import { clip, table } from '../../cli/table.ts';
import { codeBlock } from '../../values/escape.ts';
import { outOf, UNITS } from './format.ts';
import type { Group } from './groups.ts';

const MOST_BARS = 25;
const SIDES = [
  ['before', '░'],
  ['after', '█'],
] as const;

export function chartOf(groups: Group[]): string {
  const shown = groups.slice(0, MOST_BARS);
  const longest = Math.max(...shown.flatMap(({ measures }) => measures().seconds?.means ?? 0)) || 1;
  const rows = shown.flatMap(({ name, tallies, measures }) =>
    SIDES.map(([label, mark], side) => {
      const [tally, seconds] = [tallies[side]!, measures().seconds?.means[side]];
      const bar = (share: number, width: number) => mark.repeat(Math.round(share * width));
      const time = seconds === undefined ? ['', ''] : [UNITS.seconds.show(seconds), bar(seconds / longest, 30)];
      return [side ? '' : clip(oneLine(name), 28), label, outOf(tally), bar(tally.passes / tally.trials, 10), ...time];
    }),
  );
  const chart = table([['', '', 'passes', '', 'mean time', ''], ...rows], { numeric: [2, 4] }).join('\n');
  return codeBlock('text', chart);
}
