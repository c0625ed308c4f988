// The agent files that runs began with, in R2. A file may have a secret written out in it, so they are encrypted under
// their own digest, which only those runs hold.
import { persist } from '../dispatch/persist.ts';
import { Fault } from '../errors.ts';
import { sha256 } from '../hash.ts';

/** A key encrypts one text only, so the IV need not vary. */
const CIPHER = { name: 'AES-GCM', iv: new Uint8Array(12) };

const keyOf = (digest: string) =>
  crypto.subtle.importKey('raw', Buffer.from(digest, 'hex'), CIPHER.name, false, ['encrypt', 'decrypt']);

const placeOf = (digest: string) => `definitions/${sha256(digest)}`;

/** `digest` is the text's SHA-256. A write that loses to another isolate's is refused, and the next try finds it there. */
export async function storeDefinitions(bucket: R2Bucket, digest: string, text: string): Promise<void> {
  await persist(async () => {
    if (await bucket.head(placeOf(digest))) return;
    await bucket.put(placeOf(digest), await crypto.subtle.encrypt(CIPHER, await keyOf(digest), Buffer.from(text)));
  });
}

export async function readDefinitions(bucket: R2Bucket, digest: string): Promise<string> {
  const stored = await bucket.get(placeOf(digest));
  if (!stored) throw new Fault("The agent files that this run began with are gone from R2. Resume it to take today's.");
  const text = await crypto.subtle.decrypt(CIPHER, await keyOf(digest), await stored.arrayBuffer());
  return new TextDecoder().decode(text);
}
