// Which cases can be compared, and what a reader should know before trusting the rest.
import { Fault } from '../../errors.ts';
import { someOf } from '../../format.ts';
import type { Result, Results } from '../results.ts';
import { bothSides, type Pair } from './groups.ts';
import type { Sides } from './statistics.ts';

const distinct = (results: Result[], field: 'hash' | 'prompt' | 'model') =>
  new Set(results.map((result) => result[field] ?? '').filter(Boolean));

/** Its prompt, or with `eval`'s own results any part of it, is not the same in all its trials. */
function hasChanged({ sides }: Pair): boolean {
  const all = sides.flat();
  return distinct(all, 'hash').size > 1 || distinct(all, 'prompt').size > 1;
}

function isRehearsal(files: Sides<Results>): boolean {
  const all = files.flatMap(({ results }) => results);
  const rehearsed = files.filter(({ results }) => results.some(({ rehearsal }) => rehearsal));
  if (!rehearsed.length || all.every(({ rehearsal }) => rehearsal)) return rehearsed.length > 0;
  throw new Fault(
    `${rehearsed[0]!.name} holds a rehearsal, and a stand-in model's results cannot be compared with a real one's. ` +
      'Run that eval without --rehearse.',
  );
}

export function pairUp(files: Sides<Results>) {
  const rehearsal = isRehearsal(files);
  const [before, after] = bothSides(files, ({ results }) => Map.groupBy(results, ({ id }) => id));
  const pairs = [...before]
    .filter(([id]) => after.has(id))
    .map(([id, results]): Pair => ({ id, sides: [results, after.get(id)!] }))
    .toSorted((a, b) => (a.id < b.id ? -1 : 1));
  if (!pairs.length) {
    const [first, second] = bothSides([before, after], (cases) => someOf([...cases.keys()], 3));
    throw new Fault(`The two have no case in common: ${files[0].name} has ${first}; ${files[1].name} has ${second}.`);
  }

  const about = (ids: string[], text: string) => (ids.length ? [`${text}: ${someOf(ids, 20)}.`] : []);
  const idsWhere = (holds: (pair: Pair) => boolean) => pairs.filter(holds).map(({ id }) => id);
  const anyTrial = (holds: (result: Result) => boolean) => idsWhere(({ sides }) => sides.flat().some(holds));
  const models = bothSides(files, ({ results }) => someOf([...distinct(results, 'model')].toSorted()));
  const notes = [
    ...files.flatMap((file) => file.notes),
    ...about(
      [...before.keys()].filter((id) => !after.has(id)),
      `Only in ${files[0].name}, and left out`,
    ),
    ...about(
      [...after.keys()].filter((id) => !before.has(id)),
      `Only in ${files[1].name}, and left out`,
    ),
    ...about(idsWhere(hasChanged), 'The case itself differs between trials, which may explain a change in'),
    ...about(
      anyTrial(({ retries }) => retries > 0),
      'Times include retries of model calls, as after a rate limit, in',
    ),
    ...about(
      anyTrial(({ seconds }) => seconds === undefined),
      'Trials with no time are left out of the times of',
    ),
    ...(models[0] === models[1]
      ? []
      : [`The models differ: ${models[0] || 'none'} before, ${models[1] || 'none'} after.`]),
  ];
  return { pairs, notes, rehearsal };
}
