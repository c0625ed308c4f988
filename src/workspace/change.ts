// A step's side of a change to its run's files: made once, however often its call is run.
import { createHash } from 'node:crypto';
import { persist } from '../dispatch/persist.ts';
import { isFault } from '../errors.ts';
import { hashOf } from '../hash.ts';
import { pack, unpack } from '../run/packing.ts';
import type { CallContext, Produced } from '../step/call.ts';
import { Superseded } from '../step/link.ts';
import { stage } from './blobs.ts';
import type { Change } from './changes.ts';
import { withUnseen } from './links.ts';

export interface Draft {
  changes: Change<Uint8Array>[];
  produced: Produced;
  /** The links that others had written in the files that it was worked out from. */
  known?: string[];
}

/** `key` stands for the call, and `digest` for what it changed. */
type Effect = { key: string; digest: string; produced: string };

const TRIES = 100;
const LONGEST_PAUSE_MS = 1000;

function digestOf(changes: Change<Uint8Array>[], bases: (string | undefined)[]): string {
  const hash = createHash('sha256').update(JSON.stringify(bases));
  for (const { path, body, append } of changes)
    hash.update(JSON.stringify([path, body?.length, append])).update(body ?? '');
  return hash.digest('hex');
}

/** When a resumed node writes a file anew, what it did to the old one is to be done again. */
export const lastWriteOf = ({ step }: CallContext, path: string): string | undefined =>
  step.journal.results.findLast(({ wrote, filesWritten }) => wrote && filesWritten?.includes(path))?.wrote;

async function send({ step }: CallContext, drafts: Draft['changes'], key: string, effect: Effect): Promise<boolean> {
  const { env, job, link } = step;
  // What led to a change is stored before it, so that a repeated step comes to the same change.
  const [staged] = await Promise.all([stage(env.BUCKET, job.run, drafts), link.flush()]);
  const commit = { ...link.claim, changes: staged.changes, entry: { key, data: JSON.stringify(effect) } };
  const outcome = await persist(async () => link.run.changeFiles(commit)).catch(async (error: unknown) => {
    if (isFault(error)) await staged.discard();
    throw error;
  });
  if (outcome === 'superseded') throw new Superseded();
  if (outcome === 'stale') await staged.discard();
  return outcome === 'made';
}

/**
 * `identity` tells the call from another that a resumed node makes under the same id. `draft` is asked again whenever
 * another node got to a file first.
 */
export async function changeFiles(
  call: CallContext,
  identity: unknown,
  draft: () => Draft | Promise<Draft>,
): Promise<Produced> {
  const { env, job, journal, signal } = call.step;
  const entry = `effect:files:${call.id}` as const;
  const earlier = journal.get(entry) as Effect | undefined;
  const key = hashOf(JSON.stringify(identity));
  if (earlier?.key === key) return unpack<Produced>(env.BUCKET, earlier.produced);

  for (let tries = 1; tries <= TRIES; tries++) {
    const { changes, produced: told } = await withUnseen(call, await draft());
    if (!changes.length) return told;
    const produced = { ...told, filesWritten: changes.filter(({ body }) => body).map(({ path }) => path) };
    const digest = digestOf(
      changes,
      changes.map(({ path }) => lastWriteOf(call, path)),
    );
    if (earlier?.digest === digest) return produced;
    const packed = await pack(env.BUCKET, job.run, JSON.stringify(produced));
    if (await send(call, changes, entry, { key, digest, produced: packed })) return produced;
    await scheduler.wait(Math.random() * Math.min(10 * 2 ** tries, LONGEST_PAUSE_MS), { signal });
  }
  throw new Error('other agents kept changing the same file');
}
