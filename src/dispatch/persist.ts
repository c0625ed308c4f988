import { isFault } from '../errors.ts';

/** Together nearly as long as a claim lasts. */
const DELAYS_MS = [100, 400, 1000, 2000, 2000, 3000];

/** Repeats a call that is safe to repeat. A deploy resets objects, and a paid reply should not be lost to that. */
export async function persist<Result>(call: () => Promise<Result>): Promise<Result> {
  for (const delay of DELAYS_MS) {
    try {
      return await call();
    } catch (error) {
      if (isFault(error)) throw error;
      await scheduler.wait(delay);
    }
  }
  return call();
}
