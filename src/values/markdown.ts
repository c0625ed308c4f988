import type { Json } from '../json.ts';
import { codeBlock, escapeText, linesOf, TAG_OPENER } from './escape.ts';
import { mapProse } from './prose.ts';

const MAX_PASSES = 4;
const NOT_HTTP = /(?!\s*<?https?:\/\/)/.source;
const HAZARD = new RegExp(
  [
    `(?<tag>\\\\?${TAG_OPENER.source}(?!https?://[^\\s<>]*>))`,
    /\\./.source,
    /(?<image>!(?=\[[^[\]]*\][([]))/.source,
    /(?<bang>!(?=\[))/.source,
    `(?<link>\\]\\(${NOT_HTTP})`,
    // A definition's destination is one word, and then the line ends or a title begins.
    `(?<definition>\\]:${NOT_HTTP}(?=[\\s>]*(?:$|<|[^\\s\\]]*(?:\\]|[ \\t]*(?:[\\r\\n]|$)|\\s+["'(]))))`,
  ].join('|'),
  'gi',
);

function disarm(prose: string): string {
  return prose.replace(HAZARD, (found, tag, image, bang, link, definition) => {
    if (tag) return '&lt;';
    if (image) return '';
    if (bang) return '\\!';
    return link || definition ? `]\\${found[1]}` : found;
  });
}

/** For text that a model wrote: HTML stays text, only http(s) links stay links, and images become plain links. */
export function cleanMarkdown(markdown: string): string {
  if (disarm(markdown) === markdown) return markdown;
  // A change can turn what was code into prose, so it is read again until nothing changes.
  let text = markdown;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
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
