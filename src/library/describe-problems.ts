import { join } from 'node:path';
import { someOf } from '../format.ts';
import type { Problem } from './definition.ts';

/** Problems as compilers print them: a warning that many files share is said once, and the errors come last. */
export function describeProblems(problems: Problem[], folder = ''): string {
  const placeOf = ({ file, line }: Problem) => `${join(file.startsWith('./') ? '' : folder, file)}:${line}`;
  const { warning = [], error = [] } = Object.groupBy(problems, ({ severity }) => severity);
  const groups = [...Map.groupBy(warning, ({ message }) => message).values(), ...error.map((one) => [one])];
  return groups
    .flatMap(([first, ...others]) => [
      ...(first ? [`${placeOf(first)}: ${first.severity}: ${first.message}`] : []),
      ...(others.length ? [`  Also at ${someOf(others.map(placeOf), 3)}.`] : []),
    ])
    .join('\n');
}
