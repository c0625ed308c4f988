// What `eval` prints.
import { count, dollars, duration } from '../../client/format.ts';
import { oneLine } from '../../cli/output.ts';
import { table } from '../../cli/table.ts';
import type { Case } from '../cases/schema.ts';
import type { Row, Trial } from './row.ts';
import { total } from './schedule.ts';

export function describeTrial({ script, rep }: Trial, outcome: Row | string): string {
  const name = `${script.id} #${rep + 1}`;
  if (typeof outcome === 'string') return `error ${name}  Not scored. ${oneLine(outcome)}`;
  const { grade, checks, latency_s, model_calls, cost_usd, rehearsal, run } = outcome;
  const figures = [latency_s === null ? 'untimed' : duration(latency_s * 1000), count(model_calls, 'call')];
  if (rehearsal) return `ran   ${name}  ${figures.join(', ')}, run ${run}`;
  const failures = checks.filter(({ ok }) => !ok).map(({ check, detail = '' }) => `${check}  ${detail}`);
  return [
    `${grade.task_complete ? 'pass' : 'FAIL'}  ${name}  ${figures.join(', ')}, ${dollars(cost_usd)}, run ${run}`,
    ...failures.map((failure) => `        ${oneLine(failure)}`),
  ].join('\n');
}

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
