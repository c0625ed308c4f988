// Two sets of results to a verdict on each case, each tag and the whole.
import type { Result } from '../results.ts';
import {
  discoveries,
  type MeanTest,
  type Sides,
  type Tally,
  tallyOf,
  type Test,
  testMeans,
  testPasses,
} from './statistics.ts';

export const MEASURES = ['seconds', 'modelCalls', 'toolCalls', 'inTokens', 'outTokens', 'usd'] as const;
export type Measure = (typeof MEASURES)[number];

/** A rise in time or cost is a regression only when it is surely more than this share. */
export const TOLERANCE = 0.1;

export type Verdict = 'better' | 'worse' | 'undecided' | 'same';

export interface Pair {
  id: string;
  sides: Sides<Result[]>;
}

type Measures = Partial<Record<Measure, MeanTest>>;

interface Figures {
  pairs: Pair[];
  tallies: Sides<Tally>;
  passes: Test;
  measures: () => Measures;
}

export interface Group extends Figures {
  kind: 'all' | 'tag' | 'case';
  name: string;
}

export const valuesOf = (results: Result[], measure: Measure): number[] =>
  results.map((result) => result[measure]).filter((value) => value !== undefined);

export const bothSides = <From, To>([before, after]: Sides<From>, change: (side: From) => To): Sides<To> => [
  change(before),
  change(after),
];

export const pooled = (pairs: Pair[]): Sides<Result[]> =>
  bothSides([0, 1], (side) => pairs.flatMap(({ sides }) => sides[side]!));

function testMeasures(pairs: Pair[]): Measures {
  const measures: Measures = {};
  for (const measure of MEASURES) {
    const samples = pairs
      .map(({ sides }) => bothSides(sides, (results) => valuesOf(results, measure)))
      .filter(([before, after]) => before.length && after.length);
    if (samples.length) measures[measure] = testMeans(samples);
  }
  return measures;
}

function figuresOf(pairs: Pair[]): Figures {
  let measures: Measures | undefined;
  const tallies = pairs.map(({ sides }) => bothSides(sides, tallyOf));
  return {
    pairs,
    passes: testPasses(tallies),
    tallies: pairs.length > 1 ? bothSides(pooled(pairs), tallyOf) : tallies[0]!,
    measures: () => (measures ??= testMeasures(pairs)),
  };
}

/** A lone case with a single trial has no spread to test against, so its measures are worked out only if shown. */
export const isTestable = ({ pairs, tallies }: Group): boolean =>
  pairs.length > 1 || tallies.every(({ trials }) => trials > 1);

function groupsOf(pairs: Pair[]): Group[] {
  // Groups of the same cases share their tests, which then count once.
  const known = new Map<string, Figures>();
  function group(kind: Group['kind'], name: string, members: Pair[]): Group {
    const key = JSON.stringify(members.map(({ id }) => id));
    if (!known.has(key)) known.set(key, figuresOf(members));
    return { kind, name, ...known.get(key)! };
  }
  const tagged = pairs.flatMap((pair) => [...new Set(pair.sides[1].at(-1)!.tags)].map((tag) => ({ tag, pair })));
  return [
    group('all', 'All cases', pairs),
    ...Array.from(
      Map.groupBy(tagged, ({ tag }) => tag),
      ([tag, members]) =>
        group(
          'tag',
          tag,
          members.map(({ pair }) => pair),
        ),
    ),
    ...pairs.map((pair) => group('case', pair.id, [pair])),
  ];
}

export function judge(pairs: Pair[]) {
  const groups = groupsOf(pairs);
  const families = [
    groups.map(({ passes }) => passes),
    ...MEASURES.map((measure) => groups.filter(isTestable).flatMap(({ measures }) => measures()[measure] ?? [])),
  ];
  const real = new Set(families.flatMap((tests) => [...discoveries([...new Set(tests)])]));

  const verdict = (test: Test, better: number): Verdict => {
    if (real.has(test)) return Math.sign(test.shift) === better ? 'better' : 'worse';
    return Math.abs(test.shift) < 1e-9 ? 'same' : 'undecided';
  };
  const onMeasure = (test: MeanTest) => verdict(test, -1);
  return {
    groups,
    onPasses: ({ passes }: Group) => verdict(passes, 1),
    onMeasure,
    /** The measures of time and cost that have regressed. Tokens stand for a cost that was not recorded. */
    dearer: ({ measures }: Group): Measure[] => {
      const watched: Measure[] = measures().usd ? ['seconds', 'usd'] : ['seconds', 'inTokens', 'outTokens'];
      return watched.filter((measure) => {
        const test = measures()[measure];
        return test && onMeasure(test) === 'worse' && test.interval!()[0] > TOLERANCE * test.means[0];
      });
    },
  };
}

export type Judgement = ReturnType<typeof judge>;
