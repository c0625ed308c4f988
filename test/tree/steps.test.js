// Orders of events that chance seldom finds.
import { expect, test } from 'vitest';
import { advance, tick } from '../../src/tree/advance.ts';
import { jobFor } from '../../src/tree/job.ts';
import { DEFAULT_LIMITS } from '../../src/tree/limits.ts';
import { startTree } from '../../src/tree/open.ts';
import { pause } from '../../src/tree/setbacks.ts';
import { claim, record, reserve, settle } from '../../src/tree/steps.ts';
import { NO_USAGE } from '../../src/tree/usage.ts';
import { QUOTE } from './script.js';

const MODEL = 'large';
const child = (id) => ({ id, agent: 'agent', label: '', model: MODEL });
const plant = (limits) =>
  startTree({ limits: { ...DEFAULT_LIMITS, ...limits }, root: child('root'), depth: 1, task: '' }, 0);

/** Claims whatever is ready, and gives each step's first message, still empty. */
function take(tree, now = 0) {
  tick(tree, now);
  const nodes = claim(tree, advance(tree, now).send, now);
  return nodes.map((node) => ({ node: node.id, claim: node.claim, sequence: 1, facts: [] }));
}

function fanOut(tree, count) {
  const facts = Array.from({ length: count }, (_, at) => ({
    kind: 'child',
    call: '0.0',
    child: child(`${at}`),
    data: '',
  }));
  settle(tree, { ...take(tree)[0], facts, outcome: { kind: 'wait', wait: { calls: ['0.0'], eager: [] } } }, 0);
  return tree;
}

const ask = (tree, message) => record(tree, message, 0) && reserve(tree, message, QUOTE, 0);
const retry = (trouble) => ({ kind: 'retry', trouble, reason: 'Trouble', model: MODEL });
const charge = (usd) => ({ kind: 'charge', model: MODEL, usage: { ...NO_USAGE, usd }, reply: 'kept' });

test('a copy of a reservation leaves the call in flight its money, and holds none once it is paid', () => {
  const tree = fanOut(plant({ budget: 0.112 }), 2);
  const [first, second] = take(tree);
  const hold = ask(tree, first);
  expect(ask(tree, second)).toEqual(hold);
  // Less is left now than two calls may hold together.
  tree.run.usage = { ...NO_USAGE, usd: 0.01 };
  expect(ask(tree, first)).toEqual(hold);
  settle(tree, { ...second, sequence: 2, outcome: { kind: 'done', summary: '' } }, 0);
  record(tree, { ...first, sequence: 2, facts: [charge(0.01)] }, 0);
  expect(ask(tree, first)).toBeNull();
});

test('a step that was already on the queue waits out a pause', () => {
  const tree = plant();
  const { send } = advance(tree, 0);
  pause(tree, MODEL, 900);
  expect(claim(tree, send, 1)).toEqual([]);
  expect(advance(tree, 1)).toMatchObject({ send: [], tickAt: 900 });
  expect(take(tree, 900)).toHaveLength(1);
});

test('a stray refusal holds up only its node, and a wave of them pauses and narrows the run', () => {
  const tree = fanOut(plant(), 200);
  const [first, ...rest] = take(tree);
  settle(tree, { ...first, outcome: retry('overload') }, 0);
  for (const message of rest.splice(0, 10))
    settle(tree, { ...message, facts: [charge(0)], outcome: { kind: 'done' } }, 0);
  rest.push(...take(tree));
  expect(rest).toHaveLength(64);
  for (const message of rest) settle(tree, { ...message, outcome: retry('overload') }, 0);
  expect(take(tree, 499)).toEqual([]);
  expect(take(tree, 500)).toHaveLength(4);
});

test.for([
  ['overload', 'failed', 'Trouble (gave up after 12 tries)'],
  ['connection', 'failed', 'Trouble (gave up after 12 tries)'],
  ['internal', 'failed', 'Trouble (gave up after 6 tries)'],
  ['rate_limit', 'partial', 'Trouble. The run met its limit of 60 minutes.'],
])('%s that never passes ends the run as %s', ([trouble, status, reason]) => {
  const tree = plant();
  for (let now = 0; !tree.run.ending; now += 1000) {
    for (const message of take(tree, now)) settle(tree, { ...message, outcome: retry(trouble) }, now);
  }
  expect(tree.run.ending).toMatchObject({ status, reason });
});

test('an overloaded model is tried again a minute after its last refusal', () => {
  const tree = plant();
  const overloadedAt = (now) => (tick(tree, now), jobFor(tree, tree.nodes.get('root'), '').overloaded);
  for (const now of [0, 1000, 2000]) {
    expect(overloadedAt(now)).toEqual([]);
    settle(tree, { ...take(tree, now)[0], outcome: retry('overload') }, now);
  }
  expect(overloadedAt(62_000)).toEqual([MODEL]);
  expect(overloadedAt(62_001)).toEqual([]);
});
