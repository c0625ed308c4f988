import { type Json, stringsIn } from '../json.ts';
import { mapProse } from './prose.ts';

const TRACKING =
  /^(?:utm_\w+|at_(?:medium|campaign|format|link_\w+|ptr_name|bbc_team)|mc_[ce]id|_hs(?:enc|mi)|_ga|_gl|[gw]braid|(?:fb|g|d|y|ms|tw|tt)cl(?:k)?id|igshid|mkt_tok|ocid|cmpid|smid|ref_src|xtor)(?:=|$)/i;

/** The link without its tracking parameters. Text that is no http(s) link comes back as it is. */
export function canonicalLink(link: string): string {
  const url = /^\s*https?:\/\/\S+\s*$/i.test(link) ? URL.parse(link) : null;
  if (!url) return link;
  const parameters = url.search.slice(1).split('&');
  url.search = parameters.filter((parameter) => parameter && !TRACKING.test(parameter)).join('&');
  if (TRACKING.test(url.hash.slice(1))) url.hash = '';
  return url.href;
}

/** Ends at a space, at what a URL cannot hold, at CJK and typographic punctuation, or at a bracket with no partner. */
const LETTER =
  /[^\s\p{Cc}<>"`\\|()[\]\u2018-\u201f\u2026\u3001-\u3004\u3008-\u3020\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65«»]/u
    .source;
const LINK = `https?://(?:${LETTER}|\\(${LETTER}*\\)|\\[${LETTER}*\\](?!\\()){1,8000}`;
const LINKS = new RegExp(LINK, 'giu');
const LEADING_LINK = new RegExp(`^${LINK}`, 'iu');

/** Drops marks that more likely belong to the sentence. */
function trimmed(link: string, marks = ".,;:!?'*_~"): string {
  let end = link.length;
  while (end && marks.includes(link.charAt(end - 1))) end--;
  return link.slice(0, end);
}

export function linkAtStart(text: string): string {
  const link = trimmed(LEADING_LINK.exec(text)?.[0] ?? '', ".,;:!?'");
  return URL.canParse(link) ? link : '';
}

/** Undoes what JSON, Markdown and HTML do to the characters of a link. */
const unescaped = (text: string) =>
  text
    .replace(/\\([/_*~&#()])/g, '$1')
    .replace(/\\u0026|&amp;/g, '&')
    .replaceAll('&lt;', '<');

function linksInText(text: string): string[] {
  // A field that holds a link and nothing else needs no guess at where it ends.
  if (/^https?:\/\/(?:(?!,http)[!#-;=?-[\]-~]){1,8000}$/i.test(text)) return [text];
  const plain = unescaped(text);
  return Array.from(plain.matchAll(LINKS), ({ 0: link, index }) => {
    const closed =
      /[)>"]/.test(plain.charAt(index + link.length)) &&
      /(?:\]\(|[<"])$/.test(plain.slice(Math.max(0, index - 2), index));
    return closed ? link : trimmed(link);
  });
}

const linksAmong = (texts: string[]) => [...new Set(texts.flatMap(linksInText))].filter((link) => URL.canParse(link));

/** The distinct http(s) links in any strings within. */
export const linksIn = (value: Json): string[] => linksAmong(stringsIn(value));

/** Equal for two ways of writing one link. */
function keyOf(link: string): string {
  const [page = ''] = canonicalLink(unescaped(link)).split('#');
  const decoded = page.replace(/%[2-7][\dA-F]/gi, decodeURIComponent).replace(/%\w\w/g, (code) => code.toUpperCase());
  return trimmed(decoded.replace('/?', '?'), "/.,;:!?'*_~");
}

/** Chinese, Japanese and Korean put no space after a link, so the words that follow may seem part of it. */
const withoutWords = (link: string) =>
  link.replace(/(?<=[\w-]|^https?:\/\/[^/]+\/)[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}].*/u, '');

/** The links that an answer cites. A link in code is no citation. */
export function citedLinks(answer: Json): string[] {
  const prose: string[] = [];
  for (const text of stringsIn(answer).filter((text) => /https?:/i.test(text))) {
    mapProse(text, (stretch) => {
      prose.push(stretch);
      return stretch;
    });
  }
  return linksAmong(prose);
}

/** Links, each known in all the ways of writing it. */
export class LinkSet {
  readonly #verbatim = new Set<string>();
  /** A key is costly, and most links are looked for just as they were written. */
  readonly #unkeyed: string[] = [];
  readonly #whole = new Set<string>();
  readonly #cut = new Set<string>();

  add(links: Iterable<string>): this {
    for (const link of links) {
      if (!this.#verbatim.has(link)) this.#unkeyed.push(link);
      this.#verbatim.add(link);
    }
    return this;
  }

  hasVerbatim(link: string): boolean {
    return this.#verbatim.has(link);
  }

  has(link: string): boolean {
    if (this.#verbatim.has(link)) return true;
    for (const known of this.#unkeyed.splice(0)) {
      this.#whole.add(keyOf(known));
      if (withoutWords(known) !== known) this.#cut.add(keyOf(withoutWords(known)));
    }
    const key = keyOf(link);
    return this.#whole.has(key) || this.#cut.has(key) || this.#whole.has(keyOf(withoutWords(link)));
  }
}

/** Those of `cited` that are no way of writing a seen link. */
export function notAmong(cited: string[], seen: Iterable<string>): string[] {
  const known = new LinkSet().add(seen);
  return cited.filter((link) => !known.has(link));
}

const MARK = ' (unverified)';

/** A field that holds a link, apart from any mark after it. */
export const apartFromMark = (text: string): [link: string, mark: string] =>
  text.endsWith(MARK) ? [text.slice(0, -MARK.length), MARK] : [text, ''];

const DEFINITION = /^ {0,3}\[([^[\]\n]+)\]:[ \t]*(\S+).*$/gm;
const LABEL = /\[(?:\\.|[^[\]\\\n]|\[[^[\]\n]*\])*\]/.source;
const TARGET = /\( *(?:\\.|[^\s()\\]|\([^\s()]*\))+(?: +(?:"[^"\n]*"|'[^'\n]*'))? *\)/.source;
const CITATION = new RegExp(
  [
    `(?<definition>${DEFINITION.source})`,
    `(?:${LABEL}|\\])${TARGET}`,
    /(?:\[[^[\]\n]*\])?\[(?<reference>(?![^[\]\n]*https?:)[^[\]\n]+)\](?:\[\])?(?!\()/.source,
    '<https?://[^\\s<>]*>',
    `(?<bare>${LINK.replace('(?:', '(?:\\\\[_*~&#()]|')})`,
  ].join('|'),
  'gimu',
);

/** Says, after each of these links, that it is unverified. */
export function markUnverified(markdown: string, links: string[]): string {
  if (!links.length) return markdown;
  const keys = new Set(links.map(keyOf));
  const cites = (text: string) => linksInText(text).some((link) => keys.has(keyOf(link)));
  // A definition does not show, so the mark goes where it is used.
  const definitions = [...markdown.matchAll(DEFINITION)].filter(([, , target = '']) => cites(target));
  const references = new Set(definitions.map(([, name]) => name?.toLowerCase()));

  return mapProse(markdown, (prose) => {
    let marked = '';
    let from = 0;
    for (const { 0: found, index, groups: { definition, reference, bare } = {} } of prose.matchAll(CITATION)) {
      if (definition || !(reference ? references.has(reference.toLowerCase()) : cites(found))) continue;
      const end = index + (bare ? trimmed(bare, ".,;:!?'*_~\\") : found).length;
      marked += prose.slice(from, end) + (prose.startsWith(MARK, end) ? '' : MARK);
      from = end;
    }
    return marked + prose.slice(from);
  });
}

function unmarkedLinks(text: string): string[] {
  if (!text.includes(MARK)) return linksAmong([text]);
  const targets = new Map(text.matchAll(DEFINITION).map(([, name = '', target = '']) => [name.toLowerCase(), target]));
  const marked = [...text.matchAll(CITATION)]
    .filter(({ 0: found, index }) => text.startsWith(MARK, index + found.length))
    .map(({ 0: found, groups }) => targets.get(groups?.reference?.toLowerCase() ?? '') ?? found);
  return notAmong(linksAmong([text]), linksAmong(marked));
}

/** The links within that are not marked as unverified. */
export const vouchedLinksIn = (value: Json): string[] => [...new Set(stringsIn(value).flatMap(unmarkedLinks))];
