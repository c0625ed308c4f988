import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';
import type { RunSummary } from '../tree/views.ts';
import { reportKey } from './publish.ts';

export async function readReport(env: Env, { id, round, endedAt }: RunSummary): Promise<R2ObjectBody> {
  const report = endedAt === null ? null : await env.BUCKET.get(reportKey(id, round));
  if (!report) throw new Fault('The run has not ended, so it has no report yet.', 'conflict');
  return report;
}
