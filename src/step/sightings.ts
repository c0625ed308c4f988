import { together, type Sightings, withoutFailed } from '../reuse/sightings.ts';
import type { Journal } from './journal.ts';

/** What a node and those below it saw, but for the items whose child failed and was not repeated with success. */
export function sightingsOf({ results }: Journal): Sightings | undefined {
  const mendedAt = new Map(results.flatMap(({ mends = [] }, at) => mends.map((key) => [key, at] as const)));
  const failed = results.flatMap(({ gaps = [] }, at) =>
    gaps.flatMap(({ key, items = [] }) => ((mendedAt.get(key) ?? 0) > at ? [] : items)),
  );
  return withoutFailed(together([{ reached: [], failed }, ...results.map(({ sightings }) => sightings)]));
}
