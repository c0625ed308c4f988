import { hasCode, isFault } from '../errors.ts';
import { readFeed } from '../feeds/read.ts';
import { download, type DownloadOptions } from './download.ts';
import { failureOf, naming } from './faults.ts';
import { dropCopy, loadCopy, saveCopy } from './last-good.ts';
import { type Document, readDocument } from './read.ts';

export type FetchOptions = DownloadOptions & {
  bucket: R2Bucket;
  /** Makes anything but a feed a failure. */
  expect?: 'feed';
  /** Takes the saving of a feed's copy, which never rejects. Without it, the fetch waits for the save. */
  later?: (work: Promise<void>) => void;
};

/** `stale` marks a feed's last good copy, with when it was saved and why the feed itself could not be had. */
export type Fetched = Document & { stale?: { savedAt: number; cause: string } };

const KIND_NAMES = { json: 'JSON', page: 'an HTML page', text: 'text' };

async function fetchFresh(url: string, options: FetchOptions): Promise<Document> {
  const got = await download(url, options);
  try {
    return options.expect === 'feed' ? { kind: 'feed', value: readFeed(got.bytes, got) } : await readDocument(got);
  } catch (error) {
    throw naming(url, error);
  }
}

async function lastGood(bucket: R2Bucket, url: string, cause: string): Promise<Fetched | null> {
  const copy = await loadCopy(bucket, url);
  return copy && { kind: 'feed', value: copy.items, stale: { savedAt: copy.savedAt, cause } };
}

/** Downloads and reads a URL. One that has been a feed, and now is down or something else, gives its last good copy. */
export async function fetchDocument(url: string, options: FetchOptions): Promise<Fetched> {
  const { bucket, later, signal } = options;
  let document: Document;
  try {
    document = await fetchFresh(url, options);
  } catch (error) {
    if (hasCode(error, 'unauthorized') || hasCode(error, 'not_found')) {
      // Left in place, the copy would come back with the next outage.
      await dropCopy(bucket, url);
      throw error;
    }
    const isDown = isFault(error) && error.code !== 'forbidden' && !signal?.aborted;
    const copy = isDown && (await lastGood(bucket, url, error.message));
    if (copy) return copy;
    throw error;
  }
  if (document.kind !== 'feed') {
    const cause = failureOf(url, `it now answers with ${KIND_NAMES[document.kind]}, not a feed`);
    return (await lastGood(bucket, url, cause)) ?? document;
  }
  const saving = saveCopy(bucket, url, document.value);
  if (later) later(saving);
  else await saving;
  return document;
}
