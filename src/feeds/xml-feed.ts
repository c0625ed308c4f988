import { Fault } from '../errors.ts';
import type { Entry, Feed } from './item.ts';
import { absoluteLink } from './links.ts';
import { bodyToText, bounded, headlineToText, htmlToText, tidy } from './text.ts';
import { childrenOf, contentOf, type XmlElement } from './xml.ts';

const BODIES = ['description', 'summary', 'dc:description', 'content:encoded', 'content', 'media:description'];
const DATES = [
  'pubdate',
  'published',
  'dc:date',
  'issued',
  'dc:issued',
  'updated',
  'modified',
  'dc:modified',
  'created',
];

/** In the order of `names`. */
const pick = (fields: XmlElement[], ...names: string[]) =>
  names.flatMap((name) => fields.filter((field) => field.name === name));

/** Atom states a field's type. RSS does not, and `untyped` reads it. */
function textOf(field: XmlElement, untyped: (content: string) => string): string {
  const { type = '', mode } = field.attributes;
  const content = contentOf(field);
  if (type.includes('xhtml') && mode !== 'escaped' && !field.inner.includes('<![CDATA['))
    return htmlToText(bounded(field.inner));
  if (type.includes('html')) return htmlToText(content);
  if (/^(?:text|plain|text\/plain)$/.test(type)) return tidy(content);
  return type.includes('/') ? '' : untyped(content);
}

const firstText = (fields: XmlElement[], ...names: string[]) =>
  pick(fields, ...names)
    .map((field) => textOf(field, headlineToText))
    .find(Boolean) ?? '';

const titleOf = (fields: XmlElement[]) => firstText(fields, 'title', 'dc:title', 'media:title');
const languageOf = (fields: XmlElement[]) => firstText(fields, 'language', 'dc:language');

function linkOf(fields: XmlElement[], site?: string): string {
  const links = pick(fields, 'link').filter(({ attributes: { rel } }) => !rel || rel === 'alternate');
  const pages = links.filter(({ attributes: { type } }) => !type || type.includes('html'));
  const targets = [...pages, ...links].values();
  return (
    targets.map((link) => absoluteLink(link.attributes.href ?? contentOf(link), link.base ?? site)).find(Boolean) ?? ''
  );
}

/** For an item without a link: its id, where that is an address, or else its attachment. */
function standInLink(item: XmlElement, fields: XmlElement[]): string {
  const ids = pick(fields, 'guid', 'id').filter((id) => id.attributes.ispermalink?.toLowerCase() !== 'false');
  const attachments = fields.filter(({ name, attributes }) => name === 'enclosure' || attributes.rel === 'enclosure');
  const candidates = [
    ...ids.map(contentOf),
    item.attributes['rdf:about'],
    ...attachments.map(({ attributes }) => attributes.url ?? attributes.href),
  ];
  return candidates.map((link) => absoluteLink(link)).find(Boolean) ?? '';
}

function sourceOf(item: XmlElement, fields: XmlElement[]): string {
  const [source] = pick(fields, 'source', 'news:source');
  if (!source) return '';
  const isNested = item.name === 'entry' && /^\s*<\w/.test(source.inner);
  return isNested ? titleOf(childrenOf(source)) : textOf(source, headlineToText);
}

function entryOf(item: XmlElement, site: string, language: string): Entry {
  const fields = childrenOf(item).flatMap((field) => (field.name === 'media:group' ? childrenOf(field) : field));
  return {
    title: titleOf(fields),
    // Lazy, as a whole article need not be read when there is a summary.
    descriptions: pick(fields, ...BODIES)
      .values()
      .map((field) => textOf(field, bodyToText)),
    link: linkOf(fields, site) || standInLink(item, fields),
    source: sourceOf(item, fields),
    dates: pick(fields, ...DATES).map((field) => tidy(contentOf(field))),
    language: languageOf(fields) || pick(fields, 'title')[0]?.language || item.language || language,
  };
}

/** RSS and Atom, read as one vocabulary, since real feeds mix the two. */
export function readXmlFeed(root: XmlElement): Feed {
  const top = childrenOf(root);
  const channels = pick(top, 'channel');
  if (root.name !== 'feed' && channels.length === 0)
    throw new Fault('the document has no <channel>, so it is not a feed');
  // RSS 0.90 and 1.0 put items beside the channel.
  const fields = [...channels.flatMap(childrenOf), ...top];
  const site = linkOf(fields);
  const language = languageOf(fields);
  const entries = pick(fields, 'item', 'entry').map((item) => entryOf(item, site, language));
  return { title: titleOf(fields), site, entries };
}
