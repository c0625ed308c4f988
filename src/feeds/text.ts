import { decodeHTML, decodeHTMLStrict } from 'entities/decode';

const names = (list: string) => new Set(list.split(' '));

const INLINE = names('a abbr b big cite code del em font i ins mark q s small span strike strong sub sup tt u wbr');
const BLOCK = names(
  'article aside blockquote body br caption center dd details div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 ' +
    'header hr html img li main nav ol p pre section summary table tbody td tfoot th thead tr ul',
);

// No pattern here may scan past a failed match again and again: a feed can hold megabytes of unclosed tags.
const TAG = /<\/?([a-z][\w:-]*)(?=[\s/>])[^<>"]*(?:"[^"]*"[^<>"]*){0,100}>/gi;
const CLOSING_TAG = /<\/([a-z][\w:-]*)\s*>/gi;
const UNSEEN = /<!--[^]*?(?:-->|$)|<(script|style)(?=[\s>])[^]*?(<\/\1\s*>|$)/gi;
const CUT_TAG = /<[a-z]+ [\w-]+=[^<>]*$/i;

const LONGEST_FIELD = 500_000;

/** Cleaning a field takes many times its size in memory. */
export const bounded = (field: string) =>
  field.length > LONGEST_FIELD ? `${field.slice(0, LONGEST_FIELD).toWellFormed()}…` : field;

/** One line, without control characters. */
export const tidy = (text: string) => text.replace(/[\s\p{Cc}]{2,}|[^\S ]|\p{Cc}/gu, ' ').trim();

const closedIn = (html: string) =>
  new Set(html.match(CLOSING_TAG)?.map((tag) => tag.slice(2, -1).trim().toLowerCase()));

/** Angle brackets around anything that is not evidently an element, as in `List<T>`, are the writer's text. */
function withoutTags(html: string): string {
  if (!html.includes('<')) return html;
  const seen = html.replace(UNSEEN, (all, element?: string, closing?: string) => (element && !closing ? all : ''));
  let closed: Set<string> | undefined;
  return seen.replace(CUT_TAG, '').replace(TAG, (tag, stated: string) => {
    const name = stated.toLowerCase();
    if (INLINE.has(name)) return '';
    return BLOCK.has(name) || /=|\/>$/.test(tag) || (closed ??= closedIn(seen)).has(name) ? ' ' : tag;
  });
}

export const htmlToText = (html: string) => tidy(decodeHTML(withoutTags(html)));

/** For a body of no stated type: HTML, which may have been escaped once too often. */
export function bodyToText(body: string): string {
  const text = htmlToText(body);
  if (body.includes('<')) return text;
  return closedIn(text).size > 0 ? htmlToText(text) : tidy(decodeHTMLStrict(text));
}

/** For a headline of no stated type: text, but for stray entities, line breaks and paired formatting. */
export function headlineToText(headline: string): string {
  const closed = closedIn(headline);
  const text = headline.replace(TAG, (tag, stated: string) => {
    const name = stated.toLowerCase();
    if (name === 'br') return ' ';
    return closed.has(name) && (INLINE.has(name) || name === 'p') ? '' : tag;
  });
  return tidy(decodeHTMLStrict(text));
}
