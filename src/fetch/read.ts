import { Fault, hasCode } from '../errors.ts';
import { decode } from '../feeds/decode.ts';
import type { FeedItem } from '../feeds/item.ts';
import { isJsonFeed } from '../feeds/json-feed.ts';
import { formatOf, parseFeed } from '../feeds/read.ts';
import { type Json, parseJson } from '../json.ts';
import type { Download } from './download.ts';

export type Document =
  | { kind: 'feed'; value: FeedItem[] }
  | { kind: 'json'; value: Json }
  | { kind: 'page' | 'text'; value: string };

const BINARY_TYPE = /^(?:image\/(?!svg)|audio\/|video\/|font\/|application\/(?:pdf|zip|gzip))/;
const BINARY_CONTENT = /^%PDF-|\0/;

// mdream's `minimal` preset would lose a page that has no heading, or that sits inside one <form>.
const PAGE_OPTIONS = {
  frontmatter: true,
  clean: true,
  filter: { exclude: ['nav', 'footer', 'button', 'input', 'select', 'textarea', 'iframe', 'object', 'embed', 'svg'] },
};

async function readPage({ url, contentType, bytes }: Download): Promise<Document> {
  // Loaded on first use, as most runs read no page.
  const { htmlToMarkdown } = await import('mdream');
  return { kind: 'page', value: htmlToMarkdown(decode(bytes, contentType, 'html'), { ...PAGE_OPTIONS, origin: url }) };
}

/** Text that only starts like JSON is still text, unless its server calls it JSON. */
function readJson(text: string, url: string, isDeclared: boolean): Document {
  let value: Json;
  try {
    value = parseJson(text);
  } catch (error) {
    if (isDeclared || hasCode(error, 'too_large')) throw error;
    return { kind: 'text', value: text };
  }
  return isJsonFeed(value) ? { kind: 'feed', value: parseFeed(text, url) } : { kind: 'json', value };
}

/** A feed's items, a JSON value, a page as Markdown, or text. Anything else is a Fault. */
export async function readDocument(download: Download): Promise<Document> {
  const { url, contentType, bytes } = download;
  const type = contentType.replace(/;.*/, '').trim().toLowerCase();
  const text = decode(bytes, contentType, 'xml');
  const format = formatOf(text);
  if (format === 'xml-feed') return { kind: 'feed', value: parseFeed(text, url) };
  if (BINARY_TYPE.test(type) || BINARY_CONTENT.test(text.slice(0, 1024))) {
    throw new Fault(`the document is binary (${type || 'of no stated type'}), not text`);
  }
  const isJsonType = /[/+]json$/.test(type);
  if (format === 'json' || (isJsonType && format !== 'html')) return readJson(text, url, isJsonType);
  // A server that says "feed" and sends something else is failing.
  if (/\/(?:rss|atom)\+xml$/.test(type)) return { kind: 'feed', value: parseFeed(text, url) };
  const isPage = type.includes('html') || (format === 'html' && !/^text\/(?:plain|markdown)$/.test(type));
  return isPage ? readPage(download) : { kind: 'text', value: text };
}
