// Values too long for a SQLite row go to R2, and leave their key behind.
import type { Packed } from '../tree/messages.ts';

const LONGEST_INLINE = 200_000;
/** No JSON text starts with it. */
const IN_R2 = '@';

/** How many characters go in one call to or from a run. RPC takes 32 MiB. */
export const PAGE_SIZE = 2_000_000;

export const prefixOf = (run: string) => `runs/${run}/`;

export const fitsInline = (json: string) => json.length <= LONGEST_INLINE;

export async function pack(bucket: R2Bucket, run: string, json: string): Promise<Packed> {
  if (fitsInline(json)) return json;
  const key = `${prefixOf(run)}values/${crypto.randomUUID()}`;
  await bucket.put(key, json);
  return IN_R2 + key;
}

export async function unpack<Value>(bucket: R2Bucket, packed: Packed): Promise<Value> {
  if (!packed.startsWith(IN_R2)) return JSON.parse(packed) as Value;
  const object = await bucket.get(packed.slice(IN_R2.length));
  if (!object) throw new Error(`${packed} is missing from the bucket`);
  return object.json<Value>();
}

/** The first items that fit a page; at least one. */
export function firstPage<Item>(items: Iterable<Item>, sizeOf: (item: Item) => number, room = PAGE_SIZE): Item[] {
  const page: Item[] = [];
  let size = 0;
  for (const item of items) {
    page.push(item);
    size += sizeOf(item);
    if (size >= room) break;
  }
  return page;
}
