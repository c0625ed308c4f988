import { globSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import * as z from 'zod';
import { Fault, messageOf } from '../errors.ts';

const HOUR = 3_600_000;
const FEED_ADDRESS = /rss|atom|feed|\.xml|\.rdf/i;
const CONTENT_TYPES: Record<string, string> = {
  '.xml': 'application/xml',
  '.json': 'application/json',
  '.html': 'text/html; charset=utf-8',
};

const SampleIndex = z.record(z.string(), z.string());

/** The files that `samples/index.json`, in the folder or in any team's, gives for URLs. */
function findSamples(folder: string): Map<string, string> {
  const indexes = globSync(['samples/index.json', '*/samples/index.json'], { cwd: folder });
  return new Map(
    indexes.flatMap((index) => {
      try {
        const files = SampleIndex.parse(JSON.parse(new TextDecoder().decode(readFileSync(join(folder, index)))));
        return Object.entries(files).map(([url, file]) => [new URL(url).href, join(folder, dirname(index), file)]);
      } catch (error) {
        throw new Fault(`${index} must map URLs to file names: ${messageOf(error)}`, 'bad_definitions');
      }
    }),
  );
}

function inventedFeed(url: URL): Response {
  const subject = [url.host, url.pathname, ...url.searchParams.values()].join(' ');
  const items = [1, 2, 3, 4, 5, 6].map((number) => ({
    id: String(number),
    title: `Sample item ${number} in place of ${subject}`,
    content_text: 'Invented for a rehearsal. The real feed was not fetched.',
    url: `https://example.com/samples/${encodeURIComponent(url.host + url.pathname + url.search)}/${number}`,
    date_published: new Date(Date.now() - number * HOUR).toISOString(),
  }));
  const feed = { version: 'https://jsonfeed.org/version/1.1', title: 'Sample feed', language: 'en', items };
  return Response.json(feed, { headers: { 'content-type': 'application/feed+json' } });
}

const inventedPage = (url: URL) =>
  new Response(`This is a sample page, invented for a rehearsal in place of one at ${url.host}.`);

export function sampleWeb(agentsFolder: string) {
  const samples = findSamples(agentsFolder);
  return async (request: Request): Promise<Response> => {
    const url = new URL(request.url);
    const file = samples.get(url.href);
    if (!file) return FEED_ADDRESS.test(url.href) ? inventedFeed(url) : inventedPage(url);
    const headers = { 'content-type': CONTENT_TYPES[extname(file)] ?? 'text/plain; charset=utf-8' };
    return readFile(file).then(
      (bytes) => new Response(bytes, { headers }),
      () => new Response(null, { status: 404, statusText: 'Sample file not found' }),
    );
  };
}
