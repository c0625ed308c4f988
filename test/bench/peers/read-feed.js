// The peers parse and filter feeds in code, so that no model reads XML.
import { XMLParser } from 'fast-xml-parser';

const parser = new XMLParser({ parseTagValue: false });

export async function readFeed(url, words = []) {
  const response = await fetch(url);
  return parser
    .parse(await response.text())
    .rss.channel.item.map(({ title, description, source, link, pubDate }) => ({
      title,
      // A search feed's description only says the title again.
      description: description.includes(title) ? '' : description,
      source,
      link,
      published: pubDate,
    }))
    .filter(({ title, description }) => !words.length || words.some((word) => (title + description).includes(word)));
}
