import { linkAtStart } from './links.ts';

const SIGNIFICANT = new RegExp(
  [
    /[`[\]|]/,
    /\\(?![\p{L}\p{N}])/u,
    /(?<! )[*~]|[*~](?! )/,
    /(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/u,
    /&(?=#?\w{1,32};)/,
    /(?<=^|\s)#(?=#*\s*$)/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'gu',
);

/** A `<` that could open a tag, a comment or an autolink: not that of `a < b` or `p<0.05`. */
export const TAG_OPENER = /<(?!\s|[\d=][^\s@<]*(?:\s|$))/g;

/** `<` becomes an entity, because a backslash does nothing inside HTML and is swallowed by a bare link before it. */
export const escapeLabel = (text: string) => text.replace(SIGNIFICANT, '\\$&').replace(TAG_OPENER, '&lt;');

/** A bare link runs to the next space, backslashes included. So one that would hold any is closed off in `<>`. */
function escapeWord(word: string): string {
  // Underscores after a letter open no emphasis.
  const telling = word.replace(/(?<=[a-z\d])_+(?=[a-z\d(-])/gi, '');
  if (escapeLabel(telling) === telling) return word;
  // Ends before what cleaning would take for an image or a definition.
  const link = linkAtStart(word.replace(/(?:!\[|\]:).*/s, ''));
  const rest = escapeLabel(word.slice(link.length)).replace(/(?<=https?):|(?<=www)\./gi, '\\$&');
  return link ? `<${link}>${rest}` : rest;
}

/** For one line of text that does not start a line. */
export const escapeInline = (text: string): string =>
  text
    .split(/((?:https?:\/\/|www\.)[^ \t]*)/i)
    .map((part, place) => (place % 2 ? escapeWord(part) : escapeLabel(part)))
    .join('');

/** For what `escapeInline` gave, where it starts a line and could open a block. */
export const escapeLineStart = (escaped: string): string =>
  escaped
    .trimStart()
    .replace(/^(?:>|#{1,6}(?=\s|$)|[-+*](?=\s|$)|[-=:](?=[-=:\s]*$))/, '\\$&')
    .replace(/^(\d{1,9})([.)](?:\s|$))/, '$1\\$2');

export const linesOf = (text: string) => text.split(/\r\n?|\n/);

export const oneLine = (text: string) => text.replace(/[\n\v\f\r\u0085\u2028\u2029]+/g, ' ');

/** Markdown that shows this text, on one line, in a paragraph, heading, list item or table cell. */
export const escapeText = (text: string): string => escapeLineStart(escapeInline(oneLine(text).trim()));

const percent = (character: string) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;

export const percentEncoded = (text: string) => encodeURIComponent(text.toWellFormed());

/**
 * The start of an address that has no scheme and no host. Its first segment ends before any colon, and holds no
 * escape or entity that could become one.
 */
export const RELATIVE = /(?:[^\s\p{Cc}:/?#&\\<>()]+(?:[/?#() \t]|$)|[?#]|\/(?![/\\&]))/u;
const IS_RELATIVE = new RegExp(`^${RELATIVE.source}`, 'u');

/** A URL as the destination of a link; undefined unless it is http(s). */
export const destinationOf = (url: string): string | undefined =>
  /^https?:\/\/[^\s/]/i.test(url) ? encodeDestination(url) : undefined;

/** The same, for the places where a relative address makes a link too. */
export function targetOf(url: string): string | undefined {
  const encoded = encodeDestination(url);
  return IS_RELATIVE.test(encoded) ? encoded : destinationOf(url);
}

function encodeDestination(url: string): string {
  return url
    .replace(/[\s\p{Cc}<>"`\\|[\]]/gu, percentEncoded)
    .replace(/\([^()]*\)|[()]/g, (found) => (found.length > 1 ? found : percent(found)))
    .replace(/&(?=#?\w{1,32};)/g, '&amp;');
}

/** A run of `mark` that nothing in the text can close. */
export function fenceFor(text: string, mark: string, least: number): string {
  const runs = text.match(mark === '`' ? /`+/g : /~+/g) ?? [];
  return mark.repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), least));
}

export function codeBlock(language: string, code: string): string {
  const fence = fenceFor(code, '`', 3);
  return `${fence}${language}\n${code}\n${fence}`;
}
