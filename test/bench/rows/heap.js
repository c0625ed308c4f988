// Locally one isolate holds the Run, every Runner and every step, which a deployment spreads over many.
import { setTimeout as sleep } from 'node:timers/promises';
import { edahaServer } from '../edaha.js';
import { BENCH_AGENTS, eachJob } from '../jobs.js';
import { metered, under, warmUp } from '../measure.js';

const LEAVES = 10_000;
const SAMPLE_MS = 100;

/** Samples the heap until `work` settles, and gives the highest reading. */
async function peakDuring(inspector, work) {
  let peak = 0;
  const pause = () => Promise.race([work.then(() => false), sleep(SAMPLE_MS, true)]);
  do peak = Math.max(peak, await inspector.heapMb());
  while (await pause());
  return Math.max(peak, await inspector.heapMb());
}

/** While the last leaf waits for the model, the Run holds the whole tree, and all other steps have gone. */
async function weigh(meter, server, job) {
  const { inspector } = server;
  const restingMb = await inspector.liveHeapMb();
  const held = meter.holdAt(LEAVES);
  const id = await server.start(job.request);
  const report = server.reportOf(id);

  async function allButOne() {
    await Promise.race([held, report]);
    while ((await server.summaryOf(id)).usage.calls < LEAVES - 1) await Promise.race([sleep(SAMPLE_MS), report]);
  }

  const workingMb = await peakDuring(inspector, allButOne());
  const wholeTreeMb = await inspector.liveHeapMb();
  await meter.release();
  const endingMb = await peakDuring(inspector, report);
  job.check(await report);
  return { restingMb, workingMb, wholeTreeMb, endingMb };
}

export const heap = {
  title: "The isolate's heap during 10,000 leaves by `each`",
  async run(bench) {
    const { meter } = bench;
    const server = await edahaServer(BENCH_AGENTS, { inspected: true })(bench);
    try {
      await warmUp(meter, server, eachJob(10));
      const weighed = await metered(meter, LEAVES, () => weigh(meter, server, eachJob(LEAVES)));
      const { restingMb, workingMb, wholeTreeMb, endingMb, repeated } = weighed;
      const record = (name, megabytes, note) => bench.record({ name, megabytes, note });
      record('at rest', restingMb, 'live');
      record("the Run's own share, at most", wholeTreeMb - restingMb, 'live: the growth when one leaf is left');
      record('peak as the run ends', endingMb, "with garbage; the Run and the root's step");
      bench.record({
        name: 'peak while leaves work',
        megabytes: workingMb,
        repeated,
        note: 'with garbage; locally the Run, all Runners and 1,000 steps share one isolate',
      });
      return [under(128, 'MB', 'live heap with the whole tree in the Run', wholeTreeMb)];
    } finally {
      await server.close();
    }
  },
};
