import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { cancel, resume } from '../../src/tree/control.ts';
import { hasFinished } from '../../src/tree/state.ts';
import { answerOf } from './script.js';
import { createWorld } from './world.js';

const ROOMY = { depth: 9, nodes: 9999, fetches: 9999, concurrency: 64, budget: 999, minutes: 999 };

const planAt = (levels) =>
  fc.record({
    model: fc.constantFrom('large', 'small', null),
    fails: fc.nat(11).map((n) => n === 5),
    fetches: fc.nat(2),
    turns: levels ? fc.array(fc.array(planAt(levels - 1), { maxLength: 4 }), { maxLength: 2 }) : fc.constant([]),
  });

const between = (min, max) => fc.integer({ min, max });
const cases = { plan: fc.oneof(planAt(2), planAt(3)), seed: fc.nat(), rate: fc.constantFrom(0.01, 0.05, 0.2) };
const tight = fc
  .record(
    {
      depth: between(1, 3),
      nodes: between(1, 15),
      fetches: between(0, 10),
      concurrency: between(1, 5),
      budget: between(1, 60).map((cents) => cents / 100),
      minutes: between(1, 10).map((tenths) => tenths / 10),
    },
    { requiredKeys: [] },
  )
  .map((limits) => ({ ...ROOMY, ...limits }));

const forAll = (arbitraries, check) =>
  fc.assert(fc.property(fc.record(arbitraries), check), { seed: 3, numRuns: 1000 });
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** The run has ended, nothing in it is open, and its books are right. */
function finished(world) {
  const { run, nodes } = world.settle();
  const all = [...nodes.values()];
  const turns = [...world.journals.values()].flatMap((journal) =>
    [...journal.keys()].filter((key) => key.startsWith('turn:')),
  );
  expect(run.endedAt).not.toBeNull();
  expect(all.filter((node) => !hasFinished(node))).toEqual([]);
  expect(run.usage.outputTokens).toBe(turns.length);
  expect(run.usage.usd).toBeGreaterThan(world.truth.usd - 1e-6);
  expect(sum(all.map(({ usage }) => usage.usd))).toBeCloseTo(run.usage.usd, 6);
  return { ...run.ending, answer: all[0].status === 'done' ? all[0].summary : all[0].status };
}

function expectAnswer({ status, answer }, plan) {
  expect(answer).toBe(answerOf(plan));
  expect(status).toBe(plan.fails ? 'failed' : answer.includes('failed') ? 'partial' : 'done');
}

test('doubled, dropped and reordered messages and reloads never change the answer', async () => {
  await forAll({ ...cases, concurrency: between(1, 8) }, ({ concurrency, ...given }) => {
    expectAnswer(finished(createWorld({ ...given, limits: { ...ROOMY, concurrency } })), given.plan);
  });
});

test('a run that is limited or cancelled ends once, within its limits, and a resume completes it', async () => {
  await forAll(
    { ...cases, limits: tight, cancelAt: fc.option(fc.nat(30_000), { freq: 2 }) },
    ({ cancelAt, ...given }) => {
      const world = createWorld(given);
      if (cancelAt !== null) world.after(cancelAt, () => world.apply(cancel));
      const first = finished(world);
      if (first.status === 'done') return expectAnswer(first, given.plan);
      expect(first.reason).toBeTruthy();
      world.apply((tree, now) => resume(tree, { limits: ROOMY }, now));
      return expectAnswer(finished(world), given.plan);
    },
  );
});
