import type { Json } from '../json.ts';
import { codeBlock, escapeText, linesOf, RELATIVE, TAG_OPENER } from './escape.ts';
import { mapProse } from './prose.ts';

const MAX_PASSES = 4;
const NOT_HTTP = /(?!\s*<?https?:\/\/)/.source;
const HAZARD = new RegExp(
  [
    `(?<tag>\\\\?${TAG_OPENER.source}(?!https?://[^\\s<>]*>))`,
    /\\./.source,
    /(?<image>!(?=\[[^[\]]*\][([]))/.source,
    /(?<bang>!(?=\[))/.source,
    `(?<link>\\]\\(${NOT_HTTP}(?! *${RELATIVE.source}))`,
    // A definition's destination is one word, and then the line ends or a title begins.
    `(?<definition>\\]:${NOT_HTTP}(?=[\\s>]*(?:$|<|[^\\s\\]]*(?:\\]|[ \\t]*(?:[\\r\\n]|$)|\\s+["'(]))))`,
  ].join('|'),
  'giu',
);

const RELATIVE_DEFINITION = new RegExp(`\\[([^[\\]\\n]+)\\]: *${RELATIVE.source}`, 'gmu');

/** Where the `]:` of a relative link's definition stands. One that nothing uses is more likely text: `[Status]: n/a`. */
function relativeDefinitions(prose: string, used: Set<string>): Set<number> {
  const found = prose.matchAll(RELATIVE_DEFINITION).filter(([, label = '']) => used.has(label.toLowerCase()));
  return new Set(found.map(({ 1: label = '', index }) => index + 1 + label.length));
}

function disarmerOf(markdown: string): (prose: string) => string {
  const labels = markdown.includes(']:') ? markdown.matchAll(/\[([^[\]\n]+)\](?![:(])/g) : [];
  const used = new Set(Array.from(labels, ([, label = '']) => label.toLowerCase()));
  return (prose) => {
    const kept = used.size ? relativeDefinitions(prose, used) : undefined;
    return prose.replace(HAZARD, (found, tag, image, bang, link, definition, at: number) => {
      if (tag) return '&lt;';
      if (image) return '';
      if (bang) return '\\!';
      return link || (definition && !kept?.has(at)) ? `]\\${found[1]}` : found;
    });
  };
}

/** For text that a model wrote: HTML stays text, only http(s) and relative links stay links, and images become links. */
export function cleanMarkdown(markdown: string): string {
  if (disarmerOf(markdown)(markdown) === markdown) return markdown;
  // A change can turn what was code into prose, so it is read again until nothing changes.
  let text = markdown;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const disarm = disarmerOf(text);
    // Renderers with and without tables differ on what is code.
    const cleaned = mapProse(mapProse(text, disarm), disarm, { tables: false });
    if (cleaned === text) return text;
    text = cleaned;
  }
  return linesOf(markdown).map(escapeText).join('\n');
}

/** An answer as a report. */
export function reportOf(value: Json): string {
  if (typeof value === 'string') return cleanMarkdown(value);
  return `${codeBlock('json', JSON.stringify(value, null, 2))}\n`;
}
