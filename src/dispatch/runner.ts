import { DurableObject } from 'cloudflare:workers';
import type { Env } from '../env.ts';
import { unlessHeld } from '../local/worker/drain.ts';
import { noteFree } from './pool.ts';
import type { Group } from './queue.ts';
import { runGroup } from './shift.ts';

/** An idle object may be evicted with its work. One whose alarm handler is waiting is not. */
const PIN_AFTER_MS = 5000;

/** Holds one group of steps open while they run. Runners are pooled, and store nothing. */
export class Runner extends DurableObject<Env> {
  #work: Promise<void> | undefined;

  /** Refuses when busy, as a runner's steps share its six connections. */
  take(group: Group): boolean {
    if (this.#work) return false;
    const pin = setTimeout(() => void this.ctx.storage.setAlarm(Date.now()), PIN_AFTER_MS);
    this.#work = unlessHeld(group.run, () => runGroup(this.env, this.ctx.exports.Step, group))
      .catch((error: unknown) => console.error(error))
      .finally(() => {
        clearTimeout(pin);
        this.#work = undefined;
        noteFree(this.ctx.id);
      });
    this.ctx.waitUntil(this.#work);
    return true;
  }

  override async alarm(): Promise<void> {
    await this.#work;
  }
}
