import { isFault } from '../errors.ts';

const DELAYS_MS = [100, 500, 2000];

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
