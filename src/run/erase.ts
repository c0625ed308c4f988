import { outboxNamed } from '../delivery/outbox.ts';
import type { Env } from '../env.ts';
import type { RunState } from '../tree/state.ts';
import { catalogOf } from './catalog.ts';
import { prefixOf } from './packing.ts';

/** Removes what a run stored outside its own object. The listing goes last, so a half-erased run can still be found. */
export async function erase(env: Env, run: RunState): Promise<void> {
  if (run.post) await outboxNamed(env, run.id).erase();
  for (let more = true; more;) {
    const { objects, truncated } = await env.BUCKET.list({ prefix: prefixOf(run.id) });
    if (objects.length) await env.BUCKET.delete(objects.map(({ key }) => key));
    more = truncated;
  }
  await catalogOf(env).remove(run.id);
}
