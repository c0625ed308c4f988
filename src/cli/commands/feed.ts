import { existsSync, readFileSync } from 'node:fs';
import { Fault, isFault } from '../../errors.ts';
import type { FeedItem } from '../../feeds/item.ts';
import { readFeed } from '../../feeds/read.ts';
import { count } from '../../format.ts';
import { defineCommand } from '../command.ts';
import { JSON_OUTPUT } from '../options.ts';
import { oneLine, print, printJson, tell } from '../output.ts';
import { readSettings } from '../settings.ts';

async function load(source: string): Promise<{ bytes: Uint8Array; url?: string; contentType?: string }> {
  if (/^https?:\/\//i.test(source)) {
    const { download } = await import('../../fetch/download.ts');
    return download(source, { fetcher: { fetch }, allowHosts: readSettings().EDAHA_ALLOW_HOSTS });
  }
  if (!existsSync(source)) throw new Fault(`"${source}" is neither a file nor an http(s) address.`, 'not_found');
  return { bytes: readFileSync(source) };
}

function describeItem({ title, source, published, description, link }: FeedItem) {
  const [head, ...details] = [title || '(no title)', [published, source].filter(Boolean).join(' '), description, link];
  return [oneLine(head), ...details.filter(Boolean).map((detail) => `  ${oneLine(detail)}`)].join('\n');
}

export default defineCommand({
  usage: 'FILE_OR_URL',
  about: 'Reads an RSS, Atom or JSON feed, and prints the items that WebFetch would give an agent.',
  options: {
    base: { type: 'string', value: 'URL', help: "The feed's address, for its relative links" },
    ...JSON_OUTPUT,
  },
  async run({ base, json }, [source = '']) {
    if (base && !URL.canParse(base)) throw new Fault(`--base takes an absolute URL, not "${base}".`);
    const items = await load(source)
      .then(({ bytes, url, contentType }) => readFeed(bytes, { url: base ?? url, contentType }))
      .catch((error: unknown) => {
        // A bad feed is a failure, and not bad usage.
        throw isFault(error) && error.code === 'invalid' ? new Fault(error.message, 'unavailable') : error;
      });
    if (json) return printJson(items);
    print(items.map(describeItem).join('\n\n'));
    tell(count(items.length, 'item'));
  },
});
