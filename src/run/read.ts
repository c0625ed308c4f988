// Reading what a run stored, a page at a time.
import type { Env } from '../env.ts';
import { PAGE_SIZE, unpack } from './packing.ts';
import { runNamed } from './run.ts';

/** For a call that answers as many of its keys as fit a page. */
export async function readAll<Found>(keys: string[], readSome: (keys: string[]) => Promise<Found[]>): Promise<Found[]> {
  let found: Found[] = [];
  while (found.length < keys.length) found = found.concat(await readSome(keys.slice(found.length)));
  return found;
}

/** A node's whole journal, but for its long values. */
export async function readJournal<Frame>(env: Env, run: string, id: string) {
  const { node, frame, rows, openCalls } = await runNamed(env, run).journal(id);
  const all = [...rows];
  for (let page = all; page.reduce((size, { data }) => size + data.length, 0) >= PAGE_SIZE; all.push(...page)) {
    page = (await runNamed(env, run).journal(id, page.at(-1)!.key)).rows;
  }
  const entries = await Promise.all(all.map(async ({ key, data }) => [key, await unpack(env.BUCKET, data)] as const));
  return {
    node,
    frame: frame === null ? undefined : await unpack<Frame>(env.BUCKET, frame),
    entries: new Map<string, unknown>(entries),
    openCalls: new Set<string>(openCalls),
  };
}

export async function readEntries<Value>(
  env: Env,
  run: string,
  node: string,
  keys: string[],
): Promise<(Value | null)[]> {
  const packed = await readAll<string | null>(keys, (some) => runNamed(env, run).entries(node, some));
  return Promise.all(packed.map(async (data) => (data === null ? null : unpack<Value>(env.BUCKET, data))));
}
