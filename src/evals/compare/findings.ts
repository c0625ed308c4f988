// The particular checks and trials that deserve a look.
import { median, medianAbsoluteDeviation } from 'simple-statistics';
import type { Result } from '../results.ts';
import { bothSides, type Measure, type Pair, valuesOf } from './groups.ts';

function countChecks(results: Result[]) {
  const counts = new Map<string, { failed: number; of: number }>();
  for (const { check, ok } of results.flatMap(({ checks }) => checks)) {
    const { failed = 0, of = 0 } = counts.get(check) ?? {};
    counts.set(check, { failed: failed + Number(!ok), of: of + 1 });
  }
  return counts;
}

/** Those that never failed before, and in a case that `isWorse` also those that fail more often. */
export function failingChecks({ id, sides }: Pair, isWorse: boolean) {
  const [earlier, later] = bothSides(sides, countChecks);
  return [...later].flatMap(([check, after]) => {
    const before = earlier.get(check);
    const rate = before ? before.failed / before.of : 0;
    return after.failed / after.of > rate && (rate === 0 || isWorse) ? [{ id, check, before, after }] : [];
  });
}

/** Iglewicz and Hoaglin's 3.5 robust deviations, in median absolute deviations. */
const FAR = 3.5 / 0.6745;
/** With a few trials the spread is often tiny, so a value must also be this many times the median, or as far below. */
const FACTOR = 2;
const WATCHED: Measure[] = ['seconds', 'modelCalls', 'inTokens', 'outTokens'];

export function outliers({ id, sides }: Pair) {
  return sides.flatMap((results, side) =>
    WATCHED.flatMap((measure) => {
      const values = valuesOf(results, measure);
      if (values.length < 3) return [];
      const [middle, spread] = [median(values), medianAbsoluteDeviation(values)];
      const isFar = (value = middle) =>
        Math.abs(value - middle) > FAR * spread && (value >= middle * FACTOR || value <= middle / FACTOR);
      return results
        .filter((result) => isFar(result[measure]))
        .map((result) => ({ id, side, measure, middle, line: result.line, value: result[measure]! }));
    }),
  );
}
