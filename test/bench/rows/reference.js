// The reference job: seven feeds become a digest of 15 translated rows.
import { edahaCommand, edahaServer } from '../edaha.js';
import { BENCH_AGENTS, NEWS_AGENTS, stepsJob, treeJob } from '../jobs.js';
import { atMost, measure } from '../measure.js';
import { FIRST_TOKEN_MS, tokensWritten, writingMs } from '../meter/pace.js';
import { translationOf } from '../meter/parts.js';

/** One translator's call, as all 15 can go at once. */
const FLOOR_SECONDS = (FIRST_TOKEN_MS + writingMs(tokensWritten([{ text: translationOf('us00e0000') }]))) / 1000;

export const tree = {
  title: 'The reference job, model-driven, warm',
  async run(bench) {
    await measure(bench, edahaServer(BENCH_AGENTS), { job: () => treeJob(bench.meter), runs: 3 });
    return [];
  },
};

export const steps = {
  title: 'The reference job as steps, warm',
  async run(bench) {
    const edaha = await measure(bench, edahaServer(NEWS_AGENTS), { job: () => stepsJob(bench.meter), runs: 5 });
    return [atMost(1.3, 'times', `time against the floor of ${FLOOR_SECONDS} s`, edaha.seconds / FLOOR_SECONDS)];
  },
};

export const cli = {
  title: 'The reference job as steps, as a whole process',
  async run(bench) {
    await measure(bench, edahaCommand(NEWS_AGENTS), { job: () => stepsJob(bench.meter), runs: 5 });
    return [];
  },
};
