import assert from 'node:assert/strict';
import { median } from 'simple-statistics';

export async function timed(work) {
  const began = performance.now();
  const value = await work();
  return { value, seconds: (performance.now() - began) / 1000 };
}

/** Gives the meter's tally for some work, which must have paid for every leaf. Some may have been asked again. */
export async function metered(meter, leaves, work, options = {}) {
  await meter.reset(options);
  const [outcome] = await Promise.allSettled([work()]);
  const { problem, ...tally } = await meter.tally();
  if (problem) throw new Error(`The meter could not answer. ${problem}`);
  if (outcome.status === 'rejected') throw outcome.reason;
  assert.ok(tally.leaves >= leaves, `The model was asked for ${tally.leaves} leaves, not ${leaves}.`);
  return { ...tally, repeated: tally.leaves - leaves, ...outcome.value };
}

/** One checked run. A runtime's `prepare` is outside the stopwatch. */
async function runOnce(meter, runtime, job, options) {
  await runtime.prepare?.(job.request);
  const work = async () => {
    const { value: report, seconds } = await timed(() => runtime.run(job.request));
    job.check(report);
    return { seconds };
  };
  return metered(meter, job.leaves, work, options);
}

export const warmUp = (meter, runtime, job) => runOnce(meter, runtime, job, { instant: true });

/** The dearest run's figures, with the median time of all. */
export async function repeat(runs, run) {
  const results = [];
  for (let done = 0; done < runs; done++) results.push(await run());
  const samples = results.map(({ seconds }) => seconds);
  return { ...results.toSorted((a, b) => b.usd - a.usd)[0], seconds: median(samples), samples };
}

/** Starts a runtime, warms it on an instant model, times it, prints the figures and closes it. */
export async function measure(bench, start, { job, runs, warmUpJob = job, label }) {
  const { meter } = bench;
  const runtime = await start(bench);
  try {
    await warmUp(meter, runtime, warmUpJob());
    const timeAll = () => repeat(bench.runs ?? runs, () => runOnce(meter, runtime, job()));
    const figures = await (runtime.observe ? runtime.observe(timeAll) : timeAll());
    return bench.record({ name: label ?? runtime.name, ...figures });
  } finally {
    await runtime.close();
  }
}

export const atMost = (limit, unit, what, value) => ({
  what,
  value,
  unit,
  bound: 'at most',
  limit,
  met: value <= limit,
});
export const under = (limit, unit, what, value) => ({ what, value, unit, bound: 'under', limit, met: value < limit });
export const atLeast = (limit, unit, what, value) => ({
  what,
  value,
  unit,
  bound: 'at least',
  limit,
  met: value >= limit,
});
