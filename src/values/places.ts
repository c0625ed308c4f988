import {
  destinationOf,
  escapeInline,
  escapeLabel,
  escapeLineStart,
  escapeText,
  fenceFor,
  linesOf,
  oneLine,
  percentEncoded,
  targetOf,
} from './escape.ts';
import { apartFromMark } from './links.ts';
import { cleanMarkdown } from './markdown.ts';
import type { Piece } from './pieces.ts';
import { openFenceOf } from './prose.ts';

/** Stands for a value in the outline, the template's own text. So no value has a say in where it, or another, lands. */
const SLOT = '\0';
/** Indentation, and the marks of quotes and lists. */
const MARGIN = /^(?:[ \t>]|(?:[-+*]|\d{1,9}[.)])[ \t])*/;
const CODE_SPAN = /(?<!`)(?<ticks>`+)(?<code>[^`].{0,999}?)(?<!`)\k<ticks>(?!`)/;
const PLACES = new RegExp(
  [
    /\\[^\0]/,
    CODE_SPAN,
    /\[(?<label>(?:\\.|[^[\]\\]|\[[^[\]]*\])*)\]\( *<?(?<url>(?:[^\s()<>]|\([^\s()]*\))*)>?(?: +"(?<title>[^"]*)")? *\)/,
    /<(?<angled>\0|https?:\/\/[^\s<>]*)>/,
    /(?<bare>https?:\/\/[!#-'+-;=?-Z_a-z~\0]*)/,
    /(?<slash>\\)?\0/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'g',
);
const LABEL_PLACES = new RegExp(`${CODE_SPAN.source}|\\\\[^\\0]|(?<slash>\\\\)?\\0`, 'g');

/** Gives the value of each slot in turn. */
type Next = () => Piece;

/** Joins rendered pieces into Markdown, with each value escaped for the place where it lands. */
export function reportFrom(pieces: Piece[]): string {
  const values: Piece[] = [];
  let outline = '';
  let previous: Piece | undefined;
  for (const piece of pieces) {
    // A count needs no escaping, and may number a list.
    if (piece.kind === 'literal' || (typeof piece.value === 'number' && /^\d+$/.test(piece.text))) {
      outline += piece.text.replaceAll(SLOT, '\uFFFD');
      if (piece.text) previous = undefined;
    } else if (previous?.kind === 'value' && piece.kind === 'value') {
      // Neighbours are escaped as one, or two harmless halves could make a whole.
      previous.text += piece.text;
    } else {
      values.push((previous = { ...piece }));
      outline += SLOT;
    }
  }
  const queue = values.values();
  return cleanMarkdown(fillBlocks(linesOf(outline), () => queue.next().value ?? { kind: 'value', text: '' }));
}

const marginOf = (line: string) => MARGIN.exec(line)?.[0] ?? '';
const continuing = (margin: string) => margin.replace(/[^\t>]/g, ' ');
const fillPlain = (outline: string, next: Next, change = oneLine) =>
  outline.replaceAll(SLOT, () => change(next().text));

function fillBlocks(lines: string[], next: Next): string {
  const filled: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const margin = marginOf(line);
    const fence = /^(?:`{3,}(?!.*`)|~{3,})/.exec(line.slice(margin.length))?.[0];
    if (!fence) {
      filled.push(line.includes(SLOT) ? fillLine(line, margin, next) : line);
      continue;
    }
    const closer = new RegExp(`^[ \\t>]*${fence}+[ \\t]*$`);
    const body: string[] = [];
    while (++at < lines.length && !closer.test(lines[at] ?? '')) body.push(lines[at] ?? '');
    const opener = fillPlain(line, next, (text) => text.replace(/[^\w+#.-]/g, ''));
    const indent = continuing(margin);
    const code = body.map((row) => fillPlain(row, next, (text) => linesOf(text).join(`\n${indent}`)));
    const longer = fenceFor(code.join('\n'), fence.charAt(0), fence.length);
    filled.push([opener.replace(fence, longer), ...code, indent + longer].join('\n'));
  }
  return filled.join('\n');
}

function fillLine(line: string, margin: string, next: Next): string {
  const rest = line.slice(margin.length);
  if (rest.trimEnd() === SLOT)
    return margin + blockOf(next()).replaceAll('\n', `\n${continuing(margin)}`) + rest.slice(1);

  const [, name, target] = /^\[([^[\]]+)\]: *(\S+)\s*$/.exec(rest) ?? [];
  if (name && target) {
    const label = fillPlain(name, next, (text) => escapeLabel(oneLine(text)));
    const url = fillUrl(target, next);
    return `${margin}[${label}]: ${targetOf(url) ?? escapeText(url)}`;
  }
  const filled = fillInline(rest, PLACES, line.includes('|'), next);
  return margin + (rest.startsWith(SLOT) ? escapeLineStart(filled) : filled);
}

/** A value on a line of its own keeps its line breaks. */
function blockOf({ kind, text }: Piece): string {
  if (kind !== 'markdown') return linesOf(text.trim()).map(escapeText).join('\n');
  const markdown = linesOf(cleanMarkdown(text).trimEnd()).join('\n');
  const fence = openFenceOf(markdown);
  return fence ? `${markdown}\n${fence}` : markdown;
}

function fillInline(outline: string, places: RegExp, inTable: boolean, next: Next): string {
  const fill = ({ 0: found, index, groups = {} }: RegExpExecArray): string => {
    if (!found.includes(SLOT)) return found;
    const { code, label, url = '', title, angled, bare, slash } = groups;
    if (code) return codeSpanOf(fillPlain(code, next), inTable);
    if (label !== undefined) {
      const text = fillInline(label, LABEL_PLACES, inTable, next);
      const [link, mark] = apartFromMark(fillUrl(url, next));
      const destination = targetOf(link);
      const hint = title
        ? ` "${fillPlain(title, next, (text) => escapeLabel(oneLine(text)).replaceAll('"', '\\"'))}"`
        : '';
      return destination ? `[${text}](${destination}${hint})${mark}` : text;
    }
    if (bare) return escapeInline(fillUrl(bare, next));
    if (angled) {
      const text = fillUrl(angled, next);
      const [link, mark] = apartFromMark(text);
      const destination = destinationOf(link);
      return destination ? `<${destination}>${mark}` : `&lt;${escapeInline(oneLine(text))}>`;
    }
    const escape = places === LABEL_PLACES ? escapeLabel : escapeInline;
    return (
      (slash ? '\\\\' : '') + inlineOf(next(), escape, outline.charAt(index - 1), outline.charAt(index + found.length))
    );
  };
  let filled = '';
  let from = 0;
  for (const match of outline.matchAll(places)) {
    filled += outline.slice(from, match.index) + fill(match);
    from = match.index + match[0].length;
  }
  return filled + outline.slice(from);
}

function inlineOf({ kind, text }: Piece, escape: (text: string) => string, before: string, after: string): string {
  let line = oneLine(text);
  // Emphasis does not open before a space, or close after one.
  if (/[*_~]/.test(before)) line = line.trimStart();
  if (/[*_~]/.test(after)) line = line.trimEnd();
  if (kind === 'markdown')
    return cleanMarkdown(line).replace(/\\.|\||\\$/g, (found) => (found.length > 1 ? found : `\\${found}`));
  line = escape(line);
  if (before === ']') line = line.replace(/^[(:]/, '\\$&');
  return after === '[' ? line.replace(/!$/, '\\!') : line;
}

function codeSpanOf(code: string, inTable: boolean): string {
  if (!code.trim()) return code;
  // Renderers disagree on whether this ends a cell.
  if (inTable && code.includes('\\|')) return escapeInline(code);
  const fence = fenceFor(code, '`', 1);
  const pad = /^`|`$|^ .* $/.test(code) ? ' ' : '';
  return fence + pad + (inTable ? code.replaceAll('|', '\\|') : code) + pad + fence;
}

/** A value that opens the URL is taken as a URL. Any other is a part of it, and may hold slashes. */
const fillUrl = (outline: string, next: Next) =>
  outline.replaceAll(SLOT, (_, at: number) => {
    const { kind, text } = next();
    return at === 0 || kind === 'percent-encoded' ? text.trim() : percentEncoded(text).replaceAll('%2F', '/');
  });
