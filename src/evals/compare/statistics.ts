// Tests and intervals that hold for a few trials. Each case is compared with itself, so hard cases add no noise.
import { compiled, incbet, incbi, lgam, ndtr } from 'cephes';
import { mean, sampleVariance, sum } from 'simple-statistics';

await compiled;

const ALPHA = 0.05;
/** Past this many possible outcomes, the normal curve is as good as the exact sum. */
const WIDEST_EXACT = 200;

export type Interval = [low: number, high: number];
export type Sides<Value> = [before: Value, after: Value];

/** Two-sided. */
export interface Test {
  p: number;
  /** The least `p` that so many trials could have given. */
  least: number;
  /** Positive when the figure rose. */
  shift: number;
}

export interface Tally {
  passes: number;
  trials: number;
}

export const tallyOf = (trials: { passed: boolean }[]): Tally => ({
  passes: trials.filter(({ passed }) => passed).length,
  trials: trials.length,
});

const logChoose = (n: number, k: number) => lgam(n + 1) - lgam(k + 1) - lgam(n - k + 1);

/** Clopper and Pearson's exact interval. */
export const rateInterval = ({ passes, trials }: Tally): Interval => [
  passes === 0 ? 0 : incbi(passes, trials - passes + 1, ALPHA / 2),
  passes === trials ? 1 : incbi(passes + 1, trials - passes, 1 - ALPHA / 2),
];

function convolve(a: number[], b: number[]): number[] {
  const sums = Array<number>(a.length + b.length - 1).fill(0);
  a.forEach((x, i) => b.forEach((y, j) => (sums[i + j]! += x * y)));
  return sums;
}

/** How a case's passes would fall to the second side by chance: a hypergeometric distribution. */
function chanceOf([before, after]: Sides<Tally>) {
  const [trials, passes] = [before.trials + after.trials, before.passes + after.passes];
  const fewest = Math.max(0, passes - before.trials);
  const width = Math.min(passes, after.trials) - fewest;
  const logChance = (k: number) =>
    logChoose(after.trials, k) + logChoose(before.trials, passes - k) - logChoose(trials, passes);
  return {
    width,
    seen: after.passes - fewest,
    shift: after.passes - (passes * after.trials) / trials,
    variance: (before.trials * after.trials * passes * (trials - passes)) / (trials ** 2 * (trials - 1)),
    chances: () => Array.from({ length: width + 1 }, (_, k) => Math.exp(logChance(fewest + k))),
  };
}

/** Fisher's exact test for one case, and for several its stratified form, the exact Cochran–Mantel–Haenszel test. */
export function testPasses(cases: Sides<Tally>[]): Test {
  const open = cases.map(chanceOf).filter(({ width }) => width > 0);
  const total = (field: 'width' | 'seen' | 'shift' | 'variance') => sum(open.map((one) => one[field]));
  const shift = total('shift');
  if (total('width') > WIDEST_EXACT)
    return { shift, least: 0, p: Math.min(1, 2 * ndtr((0.5 - Math.abs(shift)) / Math.sqrt(total('variance')))) };
  const chances = open.map((one) => one.chances()).reduce(convolve, [1]);
  const doubled = (...tails: number[]) => Math.min(1, 2 * Math.min(...tails));
  return {
    shift,
    p: doubled(sum(chances.slice(0, total('seen') + 1)), sum(chances.slice(total('seen')))),
    least: doubled(chances[0]!, chances.at(-1)!),
  };
}

export interface MeanTest extends Test {
  means: Sides<number>;
  /** Of `shift`; null with too few trials. A function, as it costs far more than the rest. */
  interval: (() => Interval) | null;
}

/** Three trials a side, or five cases, can be dealt to the sides in this many ways. Fewer show nothing of their spread. */
const FEWEST_DEALS = 20;
/** With fewer than this, lumpy values such as costs fool a t test, so it may claim no more than dealing could show. */
const AMPLE_DEALS = 100;

const varies = ([before, after]: Sides<number[]>) => before.concat(after).some((value) => value !== before[0]);

/** In how many ways chance could have dealt the values to the sides. A case whose values are all alike adds none. */
function dealsOf(cases: Sides<number[]>[]): number {
  const logs = cases.filter(varies).map(([before, after]) => logChoose(before.length + after.length, before.length));
  return Math.round(Math.exp(sum(logs)));
}

function errorOf(cases: Sides<number[]>[], shifts: number[]) {
  const samples = cases.flat();
  if (samples.some(({ length }) => length < 2)) {
    const { length } = shifts;
    return length > 1 ? { variance: sampleVariance(shifts) / length, freedom: length - 1 } : undefined;
  }
  const parts = samples.map((values) => sampleVariance(values) / values.length / cases.length ** 2);
  const variance = sum(parts);
  return { variance, freedom: variance ** 2 / sum(parts.map((part, at) => part ** 2 / (samples[at]!.length - 1))) };
}

/**
 * Welch's t test, with each case weighing the same however many trials it has. Where a case has a single trial, and so
 * no spread of its own, it is the t test paired by case.
 */
export function testMeans(cases: Sides<number[]>[]): MeanTest {
  const [before, after] = [cases.map((sides) => mean(sides[0])), cases.map((sides) => mean(sides[1]))];
  const means: Sides<number> = [mean(before), mean(after)];
  const rounding = 1e-9 * Math.max(...means);
  const shift = Math.abs(means[1] - means[0]) > rounding ? means[1] - means[0] : 0;
  const deals = dealsOf(cases);
  const error =
    deals >= FEWEST_DEALS &&
    errorOf(
      cases,
      after.map((value, at) => value - before[at]!),
    );
  if (!error) return { means, shift, p: 1, least: 1, interval: null };
  const { variance, freedom } = error;
  if (Math.sqrt(variance) <= rounding) {
    // With no spread t is infinite. This is the chance of dealing the values so.
    const p = shift === 0 ? 1 : 2 / deals;
    return { means, shift, p, least: p, interval: () => [shift, shift] };
  }
  const least = deals < AMPLE_DEALS ? 2 / deals : 0;
  const p = Math.max(least, incbet(freedom / 2, 0.5, freedom / (freedom + shift ** 2 / variance)));
  function interval(): Interval {
    const margin = Math.sqrt(variance * freedom * (1 / incbi(freedom / 2, 0.5, ALPHA) - 1));
    return [shift - margin, shift + margin];
  }
  return { means, shift, p, least, interval };
}

/**
 * The tests that stand out among so many, by Benjamini and Hochberg's procedure. Those with too few trials ever to
 * stand out are first set aside (Tarone's rule), so that a case that always passes does not hide one that broke.
 */
export function discoveries(tests: Test[]): Set<Test> {
  const able = tests.filter(({ least }) => least <= ALPHA).toSorted((a, b) => a.least - b.least);
  let size = 1;
  while ((able[size]?.least ?? 1) <= ALPHA / size) size++;
  const family = able.filter(({ least }) => least <= ALPHA / size).toSorted((a, b) => a.p - b.p);
  const last = family.findLastIndex(({ p }, rank) => p <= (ALPHA * (rank + 1)) / family.length);
  return new Set(family.slice(0, last + 1));
}

/** How many trials a side would tell these two rates apart with room to spare, if up to 200 would. */
export function trialsToDecide(sides: Sides<Tally>): number | undefined {
  const at = (trials: number) =>
    sides.map((side) => ({ trials, passes: Math.round((side.passes / side.trials) * trials) })) as Sides<Tally>;
  const now = Math.min(sides[0].trials, sides[1].trials);
  return [10, 20, 30, 50, 100, 200].find((trials) => trials > now && testPasses([at(trials)]).p <= ALPHA / 5);
}
