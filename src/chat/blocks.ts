// Markdown as the few shapes that a chat message can show.
import { headOf } from '../values/preview.ts';
import { commonMark } from './commonmark.ts';

type Token = ReturnType<typeof commonMark.parse>[number];

export interface Span {
  text: string;
  style?: 'bold' | 'italic' | 'strike' | 'code';
  href?: string;
}

export type Block =
  /** A tight line follows the one before with no gap. */
  | { kind: 'line'; prefix: string; spans: Span[]; isTight: boolean }
  | { kind: 'code'; text: string }
  | { kind: 'table'; head: Span[][]; rows: Span[][][] };

const STYLES: Record<string, Span['style']> = { strong: 'bold', em: 'italic', s: 'strike' };
const DEEPEST_INDENT = 4;
const LONGEST_COLUMN_NAME = 60;

export const line = (spans: Span[], prefix = '', isTight = false): Block => ({ kind: 'line', prefix, spans, isTight });

const plainText = (spans: Span[]) => spans.map(({ text }) => text).join('');

/** The lines of a paragraph. Services differ on nested styles, so the outermost stands alone. */
function linesOf({ children }: Token, outer?: Span['style']): Span[][] {
  const lines: Span[][] = [[]];
  const styles = outer ? [outer] : [];
  let href: string | undefined;
  for (const token of children ?? []) {
    const style = STYLES[token.tag];
    if (token.tag === 'a') href = token.attrGet('href')?.toString();
    else if (token.tag === 'br') lines.push([]);
    else if (style && token.nesting > 0) styles.push(style);
    else if (style) styles.pop();
    else if (token.content) {
      lines.at(-1)!.push({ text: token.content, style: token.tag === 'code' ? 'code' : styles[0], href });
    }
  }
  return lines;
}

export function blocksOf(markdown: string): Block[] {
  const blocks: Block[] = [];
  const tokens = commonMark.parse(markdown, {});
  let rows: Span[][][] | undefined;
  let lists = 0;
  let quotes = 0;
  let marker = '';
  let isTight = false;
  for (const [at, token] of tokens.entries()) {
    const { type, tag, nesting, content } = token;
    if (tag === 'ul' || tag === 'ol') {
      lists += nesting;
      isTight &&= lists > 0;
    } else if (tag === 'blockquote') quotes += nesting;
    else if (type === 'list_item_open') marker = token.info ? `${token.info}. ` : '• ';
    else if (type === 'fence' || type === 'code_block') blocks.push({ kind: 'code', text: content.trimEnd() });
    else if (type === 'table_open') rows = [];
    else if (type === 'tr_open') rows!.push([]);
    else if (type === 'inline' && rows) rows.at(-1)!.push(linesOf(token).flat());
    else if (type === 'table_close') {
      blocks.push({ kind: 'table', head: rows![0]!, rows: rows!.slice(1) });
      rows = undefined;
    } else if (type === 'inline') {
      const margin = (quotes ? '│ ' : '') + '\u2003'.repeat(Math.min(Math.max(lists - 1, 0), DEEPEST_INDENT));
      for (const spans of linesOf(token, tokens[at - 1]?.type === 'heading_open' ? 'bold' : undefined)) {
        blocks.push(line(spans, margin + (marker || (lists ? '\u2003' : '')), isTight));
        marker = '';
        isTight = true;
      }
      isTight = lists > 0;
    }
  }
  return blocks;
}

/** A row is an item: its first cell, and under that the others by their columns' names. */
export function tableAsList(head: Span[][], rows: Span[][][]): Block[] {
  const names = head.slice(1).map((cell) => headOf(plainText(cell), LONGEST_COLUMN_NAME));
  return rows.flatMap(([first = [], ...rest]) => [
    line(first, '• '),
    ...rest.flatMap((cell, at) =>
      cell.length ? [line([{ text: names[at] ? `${names[at]}: ` : '' }, ...cell], '\u2003', true)] : [],
    ),
  ]);
}
