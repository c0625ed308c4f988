import { Fault } from '../errors.ts';
import { isObject, type Json, type JsonObject } from '../json.ts';
import type { Feed } from './item.ts';
import { absoluteLink } from './links.ts';
import { bounded, htmlToText, tidy } from './text.ts';

const stringOf = (value: Json | undefined) =>
  typeof value === 'string' || typeof value === 'number' ? tidy(bounded(`${value}`)) : '';

export const isJsonFeed = (value: Json): value is JsonObject =>
  isObject(value) && stringOf(value.version).includes('jsonfeed.org/version/');

export function readJsonFeed(feed: JsonObject, url?: string): Feed {
  if (!Array.isArray(feed.items)) throw new Fault('the JSON Feed has no list of items');
  const site = absoluteLink(stringOf(feed.home_page_url), url);
  const entries = feed.items.filter(isObject).map((item) => ({
    title: stringOf(item.title),
    descriptions: [stringOf(item.summary), stringOf(item.content_text), htmlToText(stringOf(item.content_html))],
    link: absoluteLink(stringOf(item.url || item.external_url), url ?? site) || absoluteLink(stringOf(item.id)),
    source: '',
    dates: [stringOf(item.date_published), stringOf(item.date_modified)],
    language: stringOf(item.language || feed.language),
  }));
  return { title: stringOf(feed.title), site, entries };
}
