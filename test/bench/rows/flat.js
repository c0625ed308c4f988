import { edahaServer } from '../edaha.js';
import { BENCH_AGENTS, flatJob } from '../jobs.js';
import { atLeast, atMost, measure } from '../measure.js';
import { aiSdk, claudeAgentSdk } from '../peers.js';

export const flat = {
  title: '1,000 flat leaves, warm, with limits raised',
  async run(bench) {
    const job = () => flatJob(1000);
    const edaha = await measure(bench, edahaServer(BENCH_AGENTS), { job, runs: 3 });
    if (!bench.peers) return [];
    const ai = await measure(bench, aiSdk, { job, runs: 3 });
    // Each session is a new process, which a longer warm-up would not help.
    const claude = await measure(bench, claudeAgentSdk, { job, warmUpJob: () => flatJob(10), runs: 1 });
    return [
      atLeast(5, 'times', `speed against the ${claude.name}`, claude.seconds / edaha.seconds),
      atMost(1.2, 'times', `time against the ${ai.name}`, edaha.seconds / ai.seconds),
    ];
  },
};
