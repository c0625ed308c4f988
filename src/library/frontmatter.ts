import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { messageOf } from '../errors.ts';
import { isObject, type JsonObject } from '../json.ts';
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
const DIALOGUE = /^([A-Z].*|user|assistant|context|commentary|example)$/;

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
  const first = parseYaml(quoteProse(head, false));
  const parsed = first.failure ? parseYaml(quoteProse(head.map(untabbed), true)) : first;
  const start = lines.findIndex((line, at) => at > close && line.trim());
  const body = start < 0 ? '' : lines.slice(start).join('\n').trimEnd();
  return { ...parsed, body, bodyLine: Math.max(start, close) + 1 };
}

const untabbed = (line: string) => line.replace(/^\s+/, (indent) => indent.replaceAll('\t', '  '));

function parseYaml(yaml: string): Pick<Frontmatter, 'data' | 'lineOf' | 'failure'> {
  const lineCounter = new LineCounter();
  const document = parseDocument(yaml, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const lineOf = (path: Path) => lineCounter.linePos(offsetOf(document, path)).line;
  const failed = (offset: number, cause: string) => {
    const { line } = lineCounter.linePos(offset);
    const remedy = 'Write "key: value", indent with spaces, and quote a value that holds ": " or "{{".';
    return { data: {}, lineOf, failure: { line, message: `The frontmatter is not valid YAML: ${cause}. ${remedy}` } };
  };
  const [error] = document.errors;
  if (error) return failed(error.pos[0], error.message);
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
    if (!key || (!greedy && /^(["'|>]|$)/.test(value))) continue;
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

function endOfProse(lines: string[], start: number, greedy: boolean): number {
  let inExample = false;
  let end = start + 1;
  for (const [at, line] of lines.entries().drop(start)) {
    const key = at > start ? KEY.exec(line)?.[1] : undefined;
    if (key && (DIALOGUE.test(key) || inExample ? endsDialogue(key, inExample) : !greedy || nearest(key, ALL_KEYS)))
      break;
    if (line.includes('example>')) inExample = line.lastIndexOf('<example>') > line.lastIndexOf('</example>');
    // Comments that only lead up to the next key are not prose.
    if (!/^\s*(#|$)/.test(line)) end = at + 1;
  }
  return end;
}

/** `Tools:` is a slip that must be reported, where `Context:` and `Output:` are prose. */
const endsDialogue = (key: string, inExample: boolean): boolean =>
  (ALL_KEYS.has(key) && !(inExample && ['context', 'agent', 'input', 'output'].includes(key))) ||
  nearest(key, ['tools', 'disallowedTools', 'model', 'permissionMode']) !== undefined;
