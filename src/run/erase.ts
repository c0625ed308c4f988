// Deleting a run. It is marked first, so that a deletion that is cut short is finished before anything is read again.
import { outboxNamed } from '../delivery/outbox.ts';
import type { Env } from '../env.ts';
import type { RunState } from '../tree/state.ts';
import { catalogOf } from './catalog.ts';
import { prefixOf } from './packing.ts';

const MARK = 'erasing';
/** When the object wakes by itself to finish, should it have been stopped. */
const RETRY_MS = 1000;

interface Mark {
  id: string;
  hasOutbox: boolean;
}

export async function erase(ctx: DurableObjectState, env: Env, { id, post }: RunState): Promise<void> {
  ctx.storage.kv.put<Mark>(MARK, { id, hasOutbox: Boolean(post) });
  void ctx.storage.setAlarm(Date.now() + RETRY_MS);
  await finishErasing(ctx, env);
}

/** Removes all that a marked run stored, and lets no other call in meanwhile. A failure resets the object. */
export async function finishErasing(ctx: DurableObjectState, env: Env): Promise<void> {
  const mark = ctx.storage.kv.get<Mark>(MARK);
  if (!mark) return;
  await ctx.blockConcurrencyWhile(async () => {
    await catalogOf(env).remove(mark.id);
    if (mark.hasOutbox) await outboxNamed(env, mark.id).erase();
    for (let more = true; more;) {
      const { objects, truncated } = await env.BUCKET.list({ prefix: prefixOf(mark.id) });
      if (objects.length) await env.BUCKET.delete(objects.map(({ key }) => key));
      more = truncated;
    }
    await ctx.storage.deleteAll();
  });
}
