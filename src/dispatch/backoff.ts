import { DurableObject } from 'cloudflare:workers';
import type { Env } from '../env.ts';

/** By model, the time before which it should not be called. */
type Pauses = Map<string, number>;

/** Lets runs learn from each other's rate limits. It stores nothing, as a forgotten pause costs one more refusal. */
export class Backoff extends DurableObject<Env> {
  readonly #pauses: Pauses = new Map();

  /** Takes a run's pauses, and gives back those that it lacks. */
  share(known: Pauses): Pauses {
    for (const [model, until] of known) this.#pauses.set(model, Math.max(until, this.#pauses.get(model) ?? 0));
    return new Map([...this.#pauses].filter(([model, until]) => until > Math.max(Date.now(), known.get(model) ?? 0)));
  }
}

export const shareBackoff = (env: Env, known: Pauses): Promise<Pauses> => env.BACKOFF.getByName('models').share(known);
