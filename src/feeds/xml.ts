import { decodeHTMLStrict } from 'entities/decode';
import { XMLParser } from 'fast-xml-parser';
import { Fault, isFault, messageOf } from '../errors.ts';
import { resolve } from './links.ts';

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

function parseLevel(xml: string): ParsedNode[] {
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
  inner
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

/** The root element. What a server prints after it is ignored. */
export function parseXml(xml: string, { tag, start }: { tag: string; start: number }, base?: string): XmlElement {
  const closing = xml.lastIndexOf(`</${tag}`);
  const end = closing < 0 ? 0 : xml.indexOf('>', closing) + 1;
  const isEmpty = /^<[^<>]*\/>\s*$/.test(xml.slice(start));
  if (end === 0 && !isEmpty) throw new Fault(`the feed is cut short: it ends before </${tag}>`);
  const body = expandEntities(xml.slice(0, start), xml.slice(start, end || undefined));
  const inner = body.replace(CDATA_OR_STRAY_BRACKET, (found) => (found === '<' ? '&lt;' : found));
  const [root] = childrenOf({ inner, base, language: '', prefixes: {} });
  if (!root) throw new Fault('the feed is not well-formed XML');
  return root;
}
