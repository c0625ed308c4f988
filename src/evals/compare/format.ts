// Figures and names as Markdown.
import { oneLine } from '../../cli/output.ts';
import { escapeText } from '../../values/escape.ts';
import type { Group, Measure, Verdict } from './groups.ts';
import type { MeanTest, Tally } from './statistics.ts';

/** Past this many rows, a table or a list says how many it leaves out. */
export const MOST_ROWS = 100;

const whole = (value: number) => Math.round(value).toLocaleString('en');
const tenths = (value: number) => value.toFixed(1);

export const UNITS: Record<Measure, { title: string; show: (value: number) => string }> = {
  seconds: { title: 'Time', show: (value) => `${value.toFixed(value < 1 ? 2 : 1)} s` },
  modelCalls: { title: 'Model calls', show: tenths },
  toolCalls: { title: 'Tool calls', show: tenths },
  inTokens: { title: 'Tokens in', show: whole },
  outTokens: { title: 'Tokens out', show: whole },
  // Escaped, as two dollar signs on a line make a formula.
  usd: { title: 'Cost', show: (value) => `\\$${value.toFixed(value < 1 ? 4 : 2)}` },
};

export const WORDS: Record<Verdict, string> = {
  better: '**better**',
  worse: '**worse**',
  undecided: 'undecided',
  same: 'same',
};

export const text = (raw: string): string => escapeText(oneLine(raw)).replaceAll('$', '\\$');

export const nameOf = ({ kind, name }: Group): string => (kind === 'tag' ? `tag ${text(name)}` : text(name));

export const outOf = ({ passes, trials }: Tally): string => `${passes} of ${trials}`;

export const fromTo = <Value>([before, after]: [Value, Value], show: (value: Value) => string): string =>
  `${show(before)} to ${show(after)}`;

export function changeOf(measure: Measure, { shift, interval }: MeanTest): string {
  const signed = (value: number) => `${value < 0 ? '−' : '+'}${UNITS[measure].show(Math.abs(value))}`;
  if (!interval) return shift ? `${signed(shift)} (too few trials)` : 'none';
  const [low, high] = interval();
  return `${signed(shift)} (${low === high ? 'no spread' : fromTo([low, high], signed)})`;
}

function firstOf<Item>(items: Item[], show: (items: Item[]) => string): string {
  const rest = items.length - MOST_ROWS;
  return show(items.slice(0, MOST_ROWS)) + (rest > 0 ? `\n\nAnd ${whole(rest)} more.` : '');
}

/** Nothing, if there are no items. */
export const tableOf = <Item>(head: string[], items: Item[], cells: (item: Item) => string[]): string =>
  items.length
    ? firstOf(items, (shown) =>
        [head, head.map(() => '---'), ...shown.map(cells)].map((row) => `| ${row.join(' | ')} |`).join('\n'),
      )
    : '';

export const listOf = <Item>(items: Item[], show: (item: Item) => string): string =>
  firstOf(items, (shown) => shown.map((item) => `- ${show(item)}`).join('\n'));

/** Nothing, if its first part is empty. */
export const section = (title: string, ...parts: string[]): string =>
  parts[0] ? [`## ${title}`, ...parts].filter(Boolean).join('\n\n') : '';
