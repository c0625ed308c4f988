// Blocks as messages that fit a service. Text is cut before it is marked up, so no cut falls inside markup.
import { type Block, type Span, tableAsList } from './blocks.ts';

/** How a service writes things. Each function escapes what it is given. */
export interface Dialect {
  /** Of one message, in UTF-16 units. */
  longest: number;
  /** The most paragraphs and tables in one. */
  mostBlocks?: number;
  span(span: Span): string;
  code(text: string): string;
  /** Undefined for a table that it cannot show. */
  table?(head: Span[][], rows: Span[][][]): string | undefined;
}

interface Piece {
  /** What parts it from the piece before, in the same message. */
  gap: string;
  text: string;
}

const PARAGRAPH = '\n\n';
const SHORTEST_CUT = 16;

/** After a line break or a space near the middle, or else between two characters. */
function middleOf(text: string): number {
  const half = text.length >> 1;
  const atBreak = ['\n', '。', ' '].map((mark) => text.lastIndexOf(mark, half) + 1).find((at) => at > half / 2);
  return atBreak ?? (text.codePointAt(half - 1)! > 0xffff ? half + 1 : half);
}

function fitted(text: string, write: (text: string) => string, longest: number): string[] {
  const written = text.length <= longest ? write(text) : undefined;
  if (written !== undefined && written.length <= longest) return [written];
  const middle = middleOf(text);
  return [text.slice(0, middle), text.slice(middle)].flatMap((half) => fitted(half, write, longest));
}

function fittedSpan(span: Span, dialect: Dialect): string[] {
  const write = (text: string) => dialect.span({ ...span, text });
  const leavesRoom = write('<'.repeat(SHORTEST_CUT)).length <= dialect.longest;
  return leavesRoom ? fitted(span.text, write, dialect.longest) : fittedSpan({ text: span.text }, dialect);
}

function piecesOf(block: Block, dialect: Dialect): Piece[] {
  const { longest } = dialect;
  if (block.kind === 'code') {
    return fitted(block.text, (text) => dialect.code(text), longest).map((text) => ({ gap: PARAGRAPH, text }));
  }
  if (block.kind === 'table') {
    const text = dialect.table?.(block.head, block.rows);
    if (text && text.length <= longest) return [{ gap: PARAGRAPH, text }];
    const items = tableAsList(block.head, block.rows).flatMap((item) => piecesOf(item, dialect));
    return keptTogether(items, longest);
  }
  const gap = block.isTight ? '\n' : PARAGRAPH;
  const texts = [block.prefix, ...block.spans.flatMap((span) => fittedSpan(span, dialect))];
  const whole = texts.join('');
  return whole.length <= longest ? [{ gap, text: whole }] : texts.map((text, at) => ({ gap: at ? '' : gap, text }));
}

/** Joins the lines of each paragraph as far as they fit, so that a row is not parted from its cells. */
function keptTogether(pieces: Piece[], longest: number): Piece[] {
  const joined: Piece[] = [];
  for (const { gap, text } of pieces) {
    const last = joined.at(-1);
    if (last && gap !== PARAGRAPH && last.text.length + gap.length + text.length <= longest) last.text += gap + text;
    else joined.push({ gap, text });
  }
  return joined;
}

/** Stops at one message more than `most`. */
export function layOut(blocks: Block[], dialect: Dialect, most = Infinity): string[] {
  const { longest, mostBlocks = Infinity } = dialect;
  const messages: { text: string; blocks: number }[] = [];
  for (const { gap, text } of blocks.values().flatMap((block) => piecesOf(block, dialect))) {
    const last = messages.at(-1);
    const added = Number(gap === PARAGRAPH);
    if (last && last.text.length + gap.length + text.length <= longest && last.blocks + added <= mostBlocks) {
      last.text += gap + text;
      last.blocks += added;
    } else if (messages.length > most) break;
    else if (text.trim()) messages.push({ text, blocks: 1 });
  }
  return messages.map(({ text }) => text);
}
