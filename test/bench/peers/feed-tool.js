import * as z from 'zod';
import { readFeed } from './read-feed.js';

/** What a model-driven peer has in `WebFetch`'s place. */
export const feedTool = {
  name: 'read_feed',
  description: "A feed's first ten articles as JSON, or the first ten with one of the words in `match`.",
  fields: { url: z.string(), match: z.array(z.string()).optional() },
  run: async ({ url, match }) => JSON.stringify((await readFeed(url, match)).slice(0, 10)),
};
