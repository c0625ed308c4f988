import { messageOf } from '../errors.ts';
import type { FeedItem } from '../feeds/item.ts';
import { sha256 } from '../hash.ts';

/** A feed that has been down for longer is gone, and its copy is no longer news. */
const OLDEST_COPY_MS = 7 * 86_400_000;

const keyOf = (url: string) => `feeds/${sha256(url)}.json`;

/** Never rejects. R2 takes one write a second to a key, and whoever won that second has saved the same feed. */
export async function saveCopy(bucket: R2Bucket, url: string, items: FeedItem[]): Promise<void> {
  try {
    await bucket.put(keyOf(url), JSON.stringify(items));
  } catch (error) {
    console.warn(`A feed's last good copy was not saved: ${messageOf(error)}`);
  }
}

export const dropCopy = (bucket: R2Bucket, url: string): Promise<void> => bucket.delete(keyOf(url));

export async function loadCopy(bucket: R2Bucket, url: string) {
  const copy = await bucket.get(keyOf(url));
  if (!copy) return null;
  const savedAt = copy.uploaded.getTime();
  if (Date.now() - savedAt <= OLDEST_COPY_MS) return { items: await copy.json<FeedItem[]>(), savedAt };
  await Promise.all([copy.body.cancel(), dropCopy(bucket, url)]);
  return null;
}
