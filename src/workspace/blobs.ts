// Contents in R2. A blob is written once, under a new key, as R2 takes one write a second for each.
import { persist } from '../dispatch/persist.ts';
import { Fault } from '../errors.ts';
import { prefixOf } from '../run/packing.ts';
import type { Change, Content } from './changes.ts';
import { LARGEST_FILE, MB } from './limits.ts';

/** Shorter appends stay with the run, so that no file is made of more than a few hundred blobs. */
const LONGEST_HELD = 64 * 1024;

export interface Staged {
  changes: Change[];
  /** For changes that the run did not take. */
  discard(): Promise<void>;
}

/** Puts the contents of some changes in one blob, however many files they touch. */
export async function stage(bucket: R2Bucket, run: string, drafts: Change<Uint8Array>[]): Promise<Staged> {
  const blob = `${prefixOf(run)}files/${crypto.randomUUID()}`;
  const pieces: Uint8Array[] = [];
  let end = 0;
  const changes = drafts.map(({ body, ...change }): Change => {
    if (!body) return { ...change, body };
    const size = body.length;
    if (size > LARGEST_FILE) throw new Fault(`${change.path} would be over ${LARGEST_FILE / MB} MB.`, 'too_large');
    // A copy, as RPC would send the whole buffer behind a view.
    if (size <= (change.append ? LONGEST_HELD : 0)) return { ...change, body: { size, bytes: new Uint8Array(body) } };
    pieces.push(body);
    end += size;
    return { ...change, body: { size, blob, start: end - size } };
  });
  if (end) await persist(() => bucket.put(blob, pieces.length > 1 ? Buffer.concat(pieces) : pieces[0]!));
  return { changes, discard: async () => (end ? bucket.delete(blob) : undefined) };
}

/** The bytes of each content, with one request for each blob. */
export async function fetchContents(bucket: R2Bucket, contents: Content[]): Promise<Uint8Array[]> {
  const inBlobs = contents.filter((content) => 'blob' in content);
  const fetching = Array.from(
    Map.groupBy(inBlobs, ({ blob }) => blob),
    async ([blob, stretches]) => {
      const offset = Math.min(...stretches.map(({ start }) => start));
      const length = Math.max(...stretches.map(({ start, size }) => start + size)) - offset;
      const object = await bucket.get(blob, { range: { offset, length } });
      if (!object) throw new Error(`${blob} is missing from the bucket`);
      return [blob, { offset, bytes: await object.bytes() }] as const;
    },
  );
  const fetched = new Map(await Promise.all(fetching));
  return contents.map((content) => {
    if ('bytes' in content) return content.bytes;
    const { offset, bytes } = fetched.get(content.blob)!;
    return bytes.subarray(content.start - offset, content.start - offset + content.size);
  });
}
