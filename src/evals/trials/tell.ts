// What `eval` prints.
import { oneLine } from '../../cli/output.ts';
import { table } from '../../cli/table.ts';
import { count, dollars, duration } from '../../format.ts';
import type { Case } from '../cases/schema.ts';
import type { Row, Trial } from './row.ts';
import { total } from './schedule.ts';

/** A stand-in cannot pass a case, so all that a rehearsal asks is that the run comes to its end. */
const failuresOf = ({ checks, rehearsal }: Row) =>
  checks.filter(({ ok, check }) => !ok && (!rehearsal || check === 'ends done'));

export const wentWell = (row: Row): boolean => failuresOf(row).length === 0;

export function describeTrial({ script, rep }: Trial, outcome: Row | string): string {
  const name = `${script.id} #${rep + 1}`;
  if (typeof outcome === 'string') return `error ${name}  Not scored. ${oneLine(outcome)}`;
  const { latency_s, model_calls, cost_usd, rehearsal, run } = outcome;
  const figures = [latency_s === null ? 'untimed' : duration(latency_s * 1000), count(model_calls, 'call')];
  if (!rehearsal) figures.push(dollars(cost_usd));
  const failures = failuresOf(outcome).map(({ check, detail = '' }) => `${check}  ${detail}`);
  return [
    `${failures.length ? 'FAIL' : rehearsal ? 'ran ' : 'pass'}  ${name}  ${figures.join(', ')}, run ${run}`,
    ...failures.map((failure) => `        ${oneLine(failure)}`),
  ].join('\n');
}

export const summariseRehearsal = (rows: Row[]): string =>
  `${rows.filter(wentWell).length} of ${count(rows.length, 'trial')} ran to the end. This was a rehearsal, with no charge.
The stand-in model does not try to pass the checks, and does not call a team's own tools, so its grades say nothing about a real one.`;

export function summarise(cases: Case[], rows: Row[], width: number): string {
  const byCase = Map.groupBy(rows, ({ prompt_id }) => prompt_id);
  function line(name: string, trials: Row[]): string[] {
    const mean = (pick: (row: Row) => number | null, show: (mean: number) => string) => {
      const known = trials.flatMap((row) => pick(row) ?? []);
      return known.length ? show(total(known) / known.length) : '-';
    };
    return [
      name,
      `${total(trials.map(({ grade }) => grade.task_complete))}/${trials.length}`,
      mean(
        (row) => row.latency_s,
        (seconds) => duration(seconds * 1000),
      ),
      mean(
        (row) => row.model_calls,
        (calls) => calls.toFixed(1),
      ),
      mean((row) => row.cost_usd, dollars),
    ];
  }
  const lines = [...cases.map(({ id }) => line(id, byCase.get(id) ?? [])), line('all', rows)];
  return table([['CASE', 'PASSED', 'TIME', 'CALLS', 'COST'], ...lines], {
    numeric: [1, 2, 3, 4],
    width,
    elastic: 0,
  }).join('\n');
}
