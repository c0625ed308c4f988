import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';
import type { RunSummary } from '../tree/views.ts';
import { catalogOf } from './catalog.ts';
import { reportKey } from './publish.ts';

export async function readReport(env: Env, run: RunSummary, round = run.round): Promise<R2ObjectBody> {
  if (round > run.round) throw new Fault(`The run has no round ${round}.`, 'not_found');
  const report = run.endedAt === null && round === run.round ? null : await env.BUCKET.get(reportKey(run.id, round));
  if (!report) throw new Fault('The run has not ended, so it has no report yet.', 'conflict');
  return report;
}

export async function latestReport(env: Env, agent: string): Promise<{ id: string; report: R2ObjectBody }> {
  for (const { id, round } of await catalogOf(env).latestReports(agent)) {
    const report = await env.BUCKET.get(reportKey(id, round));
    if (report) return { id, report };
  }
  throw new Fault(`No run of ${agent} has finished, so it has no report.`, 'not_found');
}
