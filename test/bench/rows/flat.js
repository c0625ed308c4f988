import { edahaServer } from '../edaha.js';
import { BENCH_AGENTS, flatJob } from '../jobs.js';
import { measure } from '../measure.js';

export const flat = {
  title: '1,000 flat leaves, warm, with limits raised',
  async run(bench) {
    await measure(bench, edahaServer(BENCH_AGENTS), { job: () => flatJob(1000), runs: 3 });
    return [];
  },
};
