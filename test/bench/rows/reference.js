// The reference job: seven feeds become a digest of 15 translated rows.
import { edahaCommand, edahaServer } from '../edaha.js';
import { BENCH_AGENTS, NEWS_AGENTS, stepsJob, treeJob } from '../jobs.js';
import { atLeast, atMost, measure, under } from '../measure.js';
import { FIRST_TOKEN_MS, tokensWritten, writingMs } from '../meter/pace.js';
import { translationOf } from '../meter/parts.js';
import { aiSdk, claudeAgentSdk, langGraph, langGraphProcess } from '../peers.js';

/** One translator's call, as all 15 can go at once. */
const FLOOR_SECONDS = (FIRST_TOKEN_MS + writingMs(tokensWritten([{ text: translationOf('us00e0000') }]))) / 1000;

export const tree = {
  title: 'The reference job, model-driven, warm',
  async run(bench) {
    const job = () => treeJob(bench.meter);
    const edaha = await measure(bench, edahaServer(BENCH_AGENTS), { job, runs: 3 });
    if (!bench.peers) return [];
    const peers = [
      await measure(bench, aiSdk, { job, runs: 1 }),
      await measure(bench, claudeAgentSdk, { job, runs: 1 }),
    ];
    const bestBy = (figure) => peers.toSorted((a, b) => a[figure] - b[figure])[0];
    const [fastest, cheapest] = [bestBy('seconds'), bestBy('usd')];
    return [
      atLeast(7, 'times', `speed against the fastest peer, the ${fastest.name}`, fastest.seconds / edaha.seconds),
      under(0.5, 'times', `cost against the cheapest peer, the ${cheapest.name}`, edaha.usd / cheapest.usd),
    ];
  },
};

export const steps = {
  title: 'The reference job as steps, warm',
  async run(bench) {
    const plan = { job: () => stepsJob(bench.meter), runs: 5 };
    const edaha = await measure(bench, edahaServer(NEWS_AGENTS), plan);
    if (bench.peers) await measure(bench, langGraph, plan);
    return [atMost(1.3, 'times', `time against the floor of ${FLOOR_SECONDS} s`, edaha.seconds / FLOOR_SECONDS)];
  },
};

export const cli = {
  title: 'The reference job as steps, as a whole process',
  async run(bench) {
    const plan = { job: () => stepsJob(bench.meter), runs: 5 };
    const edaha = await measure(bench, edahaCommand(NEWS_AGENTS), plan);
    if (!bench.peers) return [];
    const peer = await measure(bench, langGraphProcess, plan);
    return [atMost(1, 'times', 'time against LangGraph', edaha.seconds / peer.seconds)];
  },
};
