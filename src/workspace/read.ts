// Reading a run's files, from a step or a route.
import { isUtf8 } from 'node:buffer';
import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';
import { firstPage } from '../run/packing.ts';
import { readAll } from '../run/read.ts';
import { runNamed } from '../run/run.ts';
import { fetchContents } from './blobs.ts';
import type { Authorship, Listed, StoredFile } from './changes.ts';
import { pathOf, placeOf } from './paths.ts';

export interface File extends Listed {
  bytes: Uint8Array;
  /** Who wrote each stretch of it, in order. */
  parts: (Authorship & { size: number })[];
}

/** The file at a place, or the files beneath it, in order of path. */
export const listFiles = async (env: Env, run: string, place = ''): Promise<Listed[]> => [
  ...(await runNamed(env, run).files(placeOf(place))),
];

/** Those of these files that exist. */
export async function readFiles(env: Env, run: string, paths: string[]): Promise<File[]> {
  const found = await readAll(
    paths,
    async (some) => (await runNamed(env, run).findFiles(some)) as (StoredFile | null)[],
  );
  const files = found.filter((file) => file !== null);
  const contents = await fetchContents(
    env.BUCKET,
    files.flatMap(({ parts }) => parts),
  );
  return files.map((file) => {
    const own = contents.splice(0, file.parts.length);
    return { ...file, bytes: own.length === 1 ? own[0]! : Buffer.concat(own) };
  });
}

/** Reads a few at a time, so that any number fit in memory. */
export async function* eachFile(env: Env, run: string, files: Listed[]): AsyncGenerator<File> {
  for (const left = [...files]; left.length;) {
    const some = left.splice(0, firstPage(left, ({ size }) => size + 10_000).length);
    yield* await readFiles(
      env,
      run,
      some.map(({ path }) => path),
    );
  }
}

/** Takes a path as a person or a model writes it. */
export const readFile = async (env: Env, run: string, path: string): Promise<File | undefined> =>
  (await readFiles(env, run, [pathOf(path)]))[0];

export const isText = ({ bytes }: File): boolean => isUtf8(bytes) && !bytes.includes(0);

export function textIn(file: File): string {
  if (!isText(file)) throw new Fault(`${file.path} is not UTF-8 text.`);
  return new TextDecoder().decode(file.bytes);
}
