import { decodeHTMLStrict } from 'entities/decode';
import { XMLParser } from 'fast-xml-parser';
import { Fault, isFault, messageOf } from '../errors.ts';
import { resolve } from './links.ts';
import { bounded } from './text.ts';

/** What an element inherits. A namespace prefix, once declared, holds for the whole document. */
type Scope = { base: string | undefined; language: string; prefixes: Record<string, string> };

export type XmlElement = Scope & {
  /** In lower case, with the customary prefix for its namespace; RSS and Atom have none. */
  name: string;
  attributes: Record<string, string | undefined>;
  /** The source between its tags. */
  inner: string;
};

type ParsedNode = Record<string, [{ '#text': string }?]> & { ':@'?: Record<string, string> };

const MAX_CHILDREN = 50_000;
const MAX_ENTITY_CHARACTERS = 1_000_000;
const MAX_BRACKETS = 500_000;
const MAX_LOOSE_CHARACTERS = 200_000;

const PREFIXES: [RegExp, string][] = [
  [/w3\.org\/2005\/Atom|purl\.org\/atom\/|purl\.org\/rss\/1\.0\/?$/, ''],
  [/purl\.org\/dc\//, 'dc:'],
  [/purl\.org\/rss\/1\.0\/modules\/content/, 'content:'],
  [/search\.yahoo\.com\/mrss/, 'media:'],
];

const PROLOG_PART = /\s+|<\?[^]*?\?>|<!--[^]*?-->|<!DOCTYPE[^[>]*(?:\[[^]*?\]\s*)?>/giy;
const ENTITY_DECLARATION = /<!ENTITY\s+([\w.-]+)\s+(?:"([^"]*)"|'([^']*)')/g;
const ENTITY = /&([\w.-]+);/g;
const CDATA = /<!\[CDATA\[([^]*?)(?:\]\]>|$)/;
const CDATA_OR_STRAY_BRACKET = new RegExp(`${CDATA.source}|<(?![\\p{L}_/!?])`, 'gu');
const MARKUP = new RegExp(`${CDATA.source}|<!--[^]*?(?:-->|$)|<(/?)([^\\s<>/!?]+)(?=[\\s/>])[^<>]*>|$`, 'g');

// One level at a time: what lies below stays source, so that raw HTML in one field cannot upset the tree around it.
const ONE_LEVEL = {
  preserveOrder: true,
  stopNodes: ['*'],
  ignoreAttributes: false,
  attributeNamePrefix: '',
  ignorePiTags: true,
  parseTagValue: false,
  processEntities: false,
  jPath: false,
};

/** The parser gathers the text between elements a character at a time, which takes some thirty times its size. */
function requireLittleLooseText(xml: string): void {
  let open: string | undefined;
  let depth = 0;
  let looseFrom = 0;
  for (const { 0: tag, 2: slash, 3: name, index } of xml.matchAll(MARKUP)) {
    if (!depth && index + (name ? tag.length : 0) - looseFrom > MAX_LOOSE_CHARACTERS)
      throw new Fault(`the feed has more than ${MAX_LOOSE_CHARACTERS} characters between two elements`, 'too_large');
    if (!name || (depth ? name !== open : slash)) continue;
    open = name;
    if (!tag.endsWith('/>')) depth += slash ? -1 : 1;
    looseFrom = index + tag.length;
  }
}

function requireModestMarkup(xml: string): void {
  let count = 0;
  for (let at = xml.indexOf('<'); at >= 0; at = xml.indexOf('<', at + 1)) {
    if (++count > MAX_BRACKETS) throw new Fault(`the feed has more than ${MAX_BRACKETS} tags`, 'too_large');
  }
}

function parseLevel(xml: string): ParsedNode[] {
  if (xml.length > MAX_LOOSE_CHARACTERS) requireLittleLooseText(xml);
  let count = 0;
  const updateTag = () => {
    if (++count <= MAX_CHILDREN) return true;
    throw new Fault(`the feed has more than ${MAX_CHILDREN} items or fields in one element`, 'too_large');
  };
  try {
    return new XMLParser({ ...ONE_LEVEL, updateTag }).parse(xml);
  } catch (error) {
    throw isFault(error) ? error : new Fault(`the feed is not well-formed XML (${messageOf(error).slice(0, 120)})`);
  }
}

function elementOf(tag: string, node: ParsedNode, { base, language, prefixes }: Scope): XmlElement {
  const attributes: XmlElement['attributes'] = {};
  for (const [name, value] of Object.entries(node[':@'] ?? {})) {
    attributes[name.toLowerCase()] = decodeHTMLStrict(value);
    const customary = name.startsWith('xmlns:') && PREFIXES.find(([namespace]) => namespace.test(value));
    if (customary) prefixes[`${name.slice(6)}:`] = customary[1];
  }
  const prefix = tag.slice(0, tag.indexOf(':') + 1);
  const ownBase = attributes['xml:base'];
  return {
    name: ((prefixes[prefix] ?? prefix) + tag.slice(prefix.length)).toLowerCase(),
    attributes,
    inner: node[tag]?.[0]?.['#text'] ?? '',
    base: ownBase ? (resolve(ownBase, base)?.href ?? base) : base,
    language: attributes['xml:lang'] ?? language,
    prefixes,
  };
}

export const childrenOf = (parent: Scope & { inner: string }): XmlElement[] =>
  parseLevel(parent.inner).flatMap((node) => {
    const [tag = '#text'] = Object.keys(node);
    return tag === '#text' ? [] : elementOf(tag, node, parent);
  });

/** An element's characters, with one level of escaping undone. Tags within it stay. */
export const contentOf = ({ inner }: XmlElement): string =>
  bounded(inner)
    .split(CDATA)
    .map((part, index) => (index % 2 ? part : decodeHTMLStrict(part)))
    .join('');

/** The name of the first element, and where it starts. */
export function findRoot(xml: string): { tag: string; start: number } | undefined {
  let start = 0;
  for (const [part] of xml.matchAll(PROLOG_PART)) start += part.length;
  const tag = /^<([\w:.-]+)(?:[\s/>]|$)/.exec(xml.slice(start, start + 100))?.[1];
  return tag ? { tag, start } : undefined;
}

function expandEntities(prolog: string, body: string): string {
  const declared = new Map(prolog.matchAll(ENTITY_DECLARATION).map(([, name, a, b]) => [name, a ?? b ?? '']));
  if (declared.size === 0) return body;
  if (declared.values().some((value) => value.matchAll(ENTITY).some(([, name]) => declared.has(name)))) {
    throw new Fault('the feed defines XML entities in terms of one another, which can expand without bound');
  }
  let room = MAX_ENTITY_CHARACTERS;
  return body.replace(ENTITY, (reference, name: string) => {
    const value = declared.get(name) ?? reference;
    room -= Math.max(0, value.length - reference.length);
    if (room >= 0) return value;
    throw new Fault(`the feed's XML entities expand to more than ${MAX_ENTITY_CHARACTERS} characters`, 'too_large');
  });
}

/** A stretch at a time, as one `replace`, such as the parser's own, holds memory for every match. */
const withoutCarriageReturns = (xml: string) =>
  xml.includes('\r') ? xml.replace(/[^]{1,50000}/g, (stretch) => stretch.split('\r').join('\n')) : xml;

/** The root element. What a server prints after it is ignored. */
export function parseXml(xml: string, { tag, start }: { tag: string; start: number }, base?: string): XmlElement {
  const closing = xml.lastIndexOf(`</${tag}`);
  const end = closing < 0 ? 0 : xml.indexOf('>', closing) + 1;
  const isEmpty = /^<[^<>]*\/>\s*$/.test(xml.slice(start));
  if (end === 0 && !isEmpty) throw new Fault(`the feed is cut short: it ends before </${tag}>`);
  const body = expandEntities(xml.slice(0, start), xml.slice(start, end || undefined));
  requireModestMarkup(body);
  const inner = withoutCarriageReturns(body).replace(CDATA_OR_STRAY_BRACKET, (found) =>
    found === '<' ? '&lt;' : found,
  );
  const [root] = childrenOf({ inner, base, language: '', prefixes: {} });
  if (!root) throw new Fault('the feed is not well-formed XML');
  return root;
}
