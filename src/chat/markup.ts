// What the services' ways of writing share.
import type { Span } from './blocks.ts';

const UNSEEN = '\u200b';

/** A space of no width breaks `@everyone`, `@name`, `<!channel>` and `<@U1>`, and leaves e-mail addresses whole. */
export const unmentioned = (text: string) =>
  text.replace(/<(?=[!@#]|$)|(?<![\w/])@(?=\S)|@(?=everyone|here|channel|$)/gi, `$&${UNSEEN}`);

export const escapeAngles = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const MARKS = { bold: '**', italic: '*', strike: '~~', code: '`' };

const escapeMarks = (text: string) =>
  unmentioned(text)
    .replace(/[\\*_`~|[\]<>]|&(?=#?\w+;)|^(?:#|[-+=](?=[-=#\s]|$))|(?<=^\d{1,9})[.)](?=\s|$)/g, '\\$&')
    .replaceAll('\n', ' ');

/** In the Markdown of Slack and Discord. */
export function markdownSpan({ text, style, href }: Span): string {
  const words = text.trim();
  if (!words) return text && ' ';
  const isCode = style === 'code' && !href && !/[`|]/.test(words);
  const mark = style && (isCode || style !== 'code') ? MARKS[style] : '';
  const label = isCode ? unmentioned(words) : escapeMarks(words);
  const url = href?.replace(/[()|]|@(?=everyone|here|channel)/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
  const linked = !url ? label : href === words ? `<${url}>` : `[${label}](${url})`;
  // A mark between punctuation and a letter is no mark, and in Japanese no space comes between them.
  const inner =
    mark && !isCode ? linked.replace(/^(?=\p{P})(?!\p{ASCII})|(?<=\p{P})(?<!\p{ASCII})$/gu, UNSEEN) : linked;
  return `${text.startsWith(words) ? '' : ' '}${mark}${inner}${mark}${text.endsWith(words) ? '' : ' '}`;
}

export const markdownCode = (text: string) => `\`\`\`\n${unmentioned(text).replace(/`(?=`)/g, `\`${UNSEEN}`)}\n\`\`\``;
