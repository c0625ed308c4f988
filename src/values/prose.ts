import MarkdownIt from 'markdown-it';

function createParser() {
  // Raw HTML is off, as cleaned Markdown has none. Every link is admitted, as other renderers may admit it.
  const parser = MarkdownIt({ html: false });
  parser.validateLink = () => true;
  parser.core.ruler.enableOnly(['normalize', 'block']);
  return parser;
}

let parser: ReturnType<typeof createParser> | undefined;

function tokensOf(markdown: string, tables = true) {
  parser ??= createParser();
  return (tables ? parser.enable('table') : parser.disable('table')).parse(markdown, {});
}

/** The fence that the text leaves open, which would swallow whatever follows. */
export function openFenceOf(markdown: string): string | undefined {
  const last = /```|~~~/.test(markdown) ? tokensOf(`${markdown}\n\nafter`).at(-1) : undefined;
  return last?.type === 'fence' ? last.markup : undefined;
}

const TAIL = /\((?:[^\s`<>()\\]|\([^\s`<>()\\]*\))*(?: "[^"`\\\n]*")?\)/.source;
const LANDMARK = new RegExp(
  [
    /\\./.source,
    /\[[^[\]`\\\n]*\]/.source + TAIL,
    '(?<ticks>`+)',
    // Here a backtick may belong to a link and open nothing. Renderers differ.
    `(?<doubt>\\](?!${TAIL})\\(|\\]\\[[^[\\]\`]*\`)`,
    '(?:https?://|www\\.)[^\\s<`]*(?<glued>`)?',
  ].join('|'),
  'gi',
);

/** Changes what lies between code spans. From the first span that is in doubt, all counts as prose. */
function mapBetweenSpans(block: string, isRow: boolean, change: (prose: string) => string): string {
  const landmarks = new RegExp(LANDMARK);
  let done = '';
  let from = 0;
  for (let found; (found = landmarks.exec(block));) {
    const { ticks, doubt, glued } = found.groups ?? {};
    if (doubt || glued) break;
    if (!ticks) continue;
    const end = endOfSpan(block, landmarks.lastIndex, ticks);
    const span = block.slice(found.index, end);
    if (end === undefined || (isRow && /(?<!\\)\||\\\\\|/.test(span))) break;
    done += change(block.slice(from, found.index)) + span;
    from = landmarks.lastIndex = end;
  }
  return done + change(block.slice(from));
}

/** Only on the same line: the next may begin with what another renderer takes for a block of HTML. */
function endOfSpan(block: string, from: number, ticks: string): number | undefined {
  const runs = /`+|[\r\n]/g;
  runs.lastIndex = from;
  for (let run; (run = runs.exec(block))?.[0].startsWith('`');) if (run?.[0] === ticks) return runs.lastIndex;
  return undefined;
}

/** Applies `change` to each stretch of Markdown outside code blocks and code spans, and keeps the rest as it is. */
export function mapProse(markdown: string, change: (prose: string) => string, { tables = true } = {}): string {
  if (!/`|~~~| {4}|\t/.test(markdown)) return change(markdown);
  const lines = markdown.split(/(?<=\n|\r(?!\n))/);
  const starts = new Map([[0, 'prose']]);
  for (const { type, map } of tokensOf(markdown, tables)) {
    if (
      !map ||
      !['fence', 'code_block', 'tr_open', 'paragraph_open', 'heading_open', 'reference_definition'].includes(type)
    )
      continue;
    starts.set(map[0], type).set(map[1], 'prose');
  }
  const blocks = [...starts];
  return blocks
    .map(([start, type], place) => {
      const block = lines.slice(start, blocks[place + 1]?.[0]).join('');
      // Indented code on the line of a list's mark is a paragraph to some renderers.
      if (type === 'fence' || (type === 'code_block' && /^[> ]*(?: {4}|\t)/.test(block))) return block;
      return type === 'reference_definition' ? change(block) : mapBetweenSpans(block, type === 'tr_open', change);
    })
    .join('');
}
