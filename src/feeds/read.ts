import { Fault } from '../errors.ts';
import { parseJson } from '../json.ts';
import { decode } from './decode.ts';
import { type FeedItem, itemsOf } from './item.ts';
import { isJsonFeed, readJsonFeed } from './json-feed.ts';
import { readXmlFeed } from './xml-feed.ts';
import { findRoot, parseXml } from './xml.ts';

const FEED_ROOT = /^(?:[\w.-]+:)?(?:rss|rdf|feed)$/i;
const HTML_ROOT = /^(?:html|head|body|meta|title|script|div|center|h1|p|br)$/i;

/** Goes by the content, as servers label feeds with every type there is. */
export function formatOf(text: string): 'xml-feed' | 'json' | 'html' | 'other' {
  if (/^\s*[[{]/.test(text)) return 'json';
  const tag = findRoot(text)?.tag ?? '';
  if (FEED_ROOT.test(tag)) return 'xml-feed';
  return HTML_ROOT.test(tag) || /^\s*<!doctype html/i.test(text) ? 'html' : 'other';
}

/** The items of a feed that is already text. */
export function parseFeed(text: string, address?: string): FeedItem[] {
  // A link such as `#post` would inherit the feed's query, and any token in it.
  const url = address?.replace(/\?.*/s, '');
  const format = formatOf(text);
  if (format === 'html') throw new Fault('the document is an HTML page, not a feed');
  if (format === 'json') {
    const value = parseJson(text);
    if (!isJsonFeed(value)) throw new Fault('the document is JSON, but not a JSON Feed');
    return itemsOf(readJsonFeed(value, url));
  }
  const root = findRoot(text);
  if (!root) throw new Fault(`the document is ${text.trim() ? 'not RSS, Atom or JSON Feed' : 'empty, not a feed'}`);
  if (format === 'other') throw new Fault(`the document's root element is <${root.tag}>, so it is not a feed`);
  return itemsOf(readXmlFeed(parseXml(text, root, url)));
}

/** The items of an RSS, Atom or JSON feed, in its own order. Anything else is a Fault, and never an empty list. */
export const readFeed = (bytes: Uint8Array, { url, contentType }: { url?: string; contentType?: string } = {}) =>
  parseFeed(decode(bytes, contentType ?? '', 'xml'), url);
