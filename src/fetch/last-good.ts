import { messageOf } from '../errors.ts';
import type { FeedItem } from '../feeds/item.ts';
import { sha256 } from '../hash.ts';

const keyOf = (url: string) => `feeds/${sha256(url)}.json`;

/** Never rejects. R2 takes one write a second to a key, and whoever won that second has saved the same feed. */
export async function saveCopy(bucket: R2Bucket, url: string, items: FeedItem[]): Promise<void> {
  try {
    await bucket.put(keyOf(url), JSON.stringify(items));
  } catch (error) {
    console.warn(`A feed's last good copy was not saved: ${messageOf(error)}`);
  }
}

export async function loadCopy(bucket: R2Bucket, url: string) {
  const copy = await bucket.get(keyOf(url));
  return copy && { items: await copy.json<FeedItem[]>(), savedAt: copy.uploaded.getTime() };
}
