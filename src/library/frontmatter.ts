import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { messageOf } from '../errors.ts';
import { isObject, type JsonObject } from '../json.ts';
import { isLongNumber } from '../numbers.ts';
import { ALL_KEYS } from './keys.ts';
import { nearest } from './nearest.ts';

export type Path = readonly PropertyKey[];

export interface Frontmatter {
  data: JsonObject;
  body: string;
  bodyLine: number;
  /** The line of the deepest part of `path` that the file has. */
  lineOf: (path: Path) => number;
  failure?: { line: number; message: string };
}

const FENCE = /^[-–—]{3,}\s*$/;
const KEY = /^([A-Za-z][\w-]*)\s*[:：]/;
const PROSE_KEY = /^(description|when_to_use|argument-hint):[ \t]*(.*)$/;
/** The labels of the sample dialogues that descriptions hold. */
const PROSE_LABEL = /^(user|assistant|agent|context|commentary|example|input|output)$/i;

/** Splits text with `\n` line ends. A file with no frontmatter is all body. */
export function readFrontmatter(text: string): Frontmatter {
  const lines = text.split('\n');
  const bare: Frontmatter = { data: {}, body: text.trim(), bodyLine: 1, lineOf: () => 1 };
  const failed = (line: number, message: string) => ({ ...bare, failure: { line, message } });
  if (text.includes('\0')) return failed(1, 'The file is not UTF-8 text. Save it as UTF-8.');

  const open = lines.findIndex((line) => line.trim());
  if (!FENCE.test(lines[open]?.trimStart() ?? '')) {
    const top =
      lines
        .slice(0, 12)
        .join('\n')
        .split(/^\s*(?:```|~~~)/m)[0] ?? '';
    if (!/^name:/m.test(top) || !/^(description|tools|model|steps):/m.test(top)) return bare;
    return failed(1, 'The frontmatter must open the file. Make "---" the first line, with "name:" below it.');
  }
  const close = lines.findIndex((line, at) => at > open && FENCE.test(line));
  if (close < 0) {
    if (!lines.some((line) => ALL_KEYS.has(KEY.exec(line)?.[1] ?? ''))) return bare;
    return failed(open + 1, 'The frontmatter is never closed. Add a line of "---" after its last field.');
  }

  // Blank lines stand for what comes before, so that the parser counts lines as the file does.
  const head = lines.slice(0, close).fill('', 0, open + 1);
  let parsed = parseYaml(quoteProse(head, false));
  for (const greedy of [false, true])
    if (parsed.failure) parsed = parseYaml(quoteNotes(quoteProse(head.map(respaced), greedy)));
  const start = lines.findIndex((line, at) => at > close && line.trim());
  const body = start < 0 ? '' : lines.slice(start).join('\n').trimEnd();
  return { ...parsed, body, bodyLine: Math.max(start, close) + 1 };
}

/** YAML takes neither tabs nor no-break spaces where it wants a space. */
export const respaced = (line: string) =>
  line.replace(/^\s+|^[\w-]+:\s/, (start) => start.replaceAll('\t', '  ').replaceAll(/\s/g, ' '));

/** A line that YAML refuses need not stop a file, if it is a list of tools or a key that nothing reads. */
const quoteNotes = (yaml: string) =>
  yaml.replaceAll(/^([\w-]+): +(\S.*)$(?!\n+[ \]}-])/gm, (line, key: string, value: string) => {
    const isText = (/tools$/i.test(key) && !/^[[{]/.test(value)) || !ALL_KEYS.has(key);
    return isText && parseDocument(line).errors.length ? `${key}: ${JSON.stringify(value.replace(/\s#.*/, ''))}` : line;
  });

/** `adjust` may change the document before it becomes data. */
export function parseYaml(
  yaml: string,
  adjust?: (document: Document) => void,
  what = 'The frontmatter',
): Pick<Frontmatter, 'data' | 'lineOf' | 'failure'> {
  const lineCounter = new LineCounter();
  const document = parseDocument(yaml, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const lineOf = (path: Path) => lineCounter.linePos(offsetOf(document, path)).line;
  const failed = (offset: number, cause: string) => {
    const { line } = lineCounter.linePos(offset);
    const remedy = 'Write "key: value", indent with spaces, and quote a value that holds ": " or "{{".';
    return { data: {}, lineOf, failure: { line, message: `${what} is not valid YAML: ${cause}. ${remedy}` } };
  };
  const [error] = document.errors;
  if (error) return failed(error.pos[0], error.message);
  visit(document, {
    Scalar(_key, node) {
      const digits = typeof node.value === 'number' && node.source?.replace(/^\+/, '');
      if (isLongNumber(digits)) node.value = digits;
    },
  });
  adjust?.(document);
  try {
    // The round trip refuses an alias that contains itself.
    const data: unknown = JSON.parse(JSON.stringify(document.toJS() ?? {}));
    return isObject(data) ? { data, lineOf } : failed(document.contents?.range[0] ?? 0, 'it has no fields');
  } catch (thrown) {
    return failed(0, messageOf(thrown).replace(/\n.*/s, ''));
  }
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const part of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === part) : undefined;
    node = isSeq(node) ? node.items[Number(part)] : pair?.value;
    const start = pair?.key ?? node;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
  }
  return offset;
}

/**
 * People write descriptions as prose, with colons and unindented lines that YAML refuses or takes for keys. This
 * quotes each one whole and keeps the line count. `greedy` also takes quoted text, and runs on to the next known key.
 */
function quoteProse(lines: string[], greedy: boolean): string {
  const quoted = lines.map((line) => line.replace(/^([\w-]+): +\*\s*$/, '$1: "*"'));
  for (let at = 0; at < lines.length; at++) {
    const [, key, value = ''] = PROSE_KEY.exec(lines[at] ?? '') ?? [];
    if (!key || (!greedy && /^\s*["'|>]/.test(value || (lines[at + 1] ?? '')))) continue;
    const end = endOfProse(lines, at, greedy);
    const prose = [value.replace(/^[|>][-+]?\s*$/, ''), ...lines.slice(at + 1, end)].map((line) => line.trimEnd());
    const folded = prose
      .join('\n')
      .replaceAll(/(?<=.)\n +/g, ' ')
      .trim();
    quoted.fill('', at, end)[at] =
      `${key}: ${JSON.stringify(greedy ? folded.replace(/^(["'])(.*)\1$/s, '$2') : folded)}`;
    at = end - 1;
  }
  return quoted.join('\n');
}

function endsProse(key: string, inExample: boolean, greedy: boolean): boolean {
  if (inExample) return (ALL_KEYS.has(key) && !PROSE_LABEL.test(key)) || nearest(key, ['tools']) !== undefined;
  if (ALL_KEYS.has(key)) return true;
  if (PROSE_LABEL.test(key)) return false;
  // A slip such as `tool:` must be reported, and not be lost in the description.
  return nearest(key, ALL_KEYS) !== undefined || (!greedy && /^[a-z]/.test(key));
}

function endOfProse(lines: string[], start: number, greedy: boolean): number {
  let inExample = false;
  let end = start + 1;
  for (const [at, line] of lines.entries().drop(start)) {
    const key = at > start && KEY.exec(line)?.[1];
    if (key && endsProse(key, inExample, greedy)) break;
    if (line.includes('example>')) inExample = line.lastIndexOf('<example>') > line.lastIndexOf('</example>');
    // Comments that only lead up to the next key are not prose.
    if (!/^\s*(#|$)/.test(line)) end = at + 1;
  }
  return end;
}
