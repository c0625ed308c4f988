import { expect, test } from 'vitest';
import { fan, numbers } from '../run/fan.js';
import { call, cut, httpError, inOrder, stall, streamError, turns, useEdaha } from '../support/index.js';

const OPUS = 'claude-opus-5-6';
const HAIKU = 'claude-haiku-5-5';

const edaha = useEdaha({
  vars: { EDAHA_STALL_SECONDS: '2' },
  agents: {
    fan: fan('leaf'),
    leaf: { tools: [] },
    'spare-fan': fan('spare'),
    spare: { tools: 'LS', model: 'opus', fallbackModel: 'haiku' },
  },
});

const later = (seconds) => httpError(429, { headers: { 'retry-after': String(seconds) } });

test.for([
  ['a 500', httpError(500)],
  ['a 529', httpError(529)],
  ['a 429 that names no time', httpError(429)],
  ['a stream that is cut', ['Half', cut()]],
  ['an error in mid-stream', ['Half', streamError('api_error')]],
  ['a stream that stalls', ['Half', stall()]],
  ['a call that never gets its headers', ({ closed }) => closed.then(() => 'Too late')],
])('%s is tried again, and the record says so', async ([, trouble]) => {
  edaha.script({ leaf: inOrder(trouble, 'Whole') });
  const { run, report } = await edaha.run('leaf');
  expect(report).toBe('Whole\n');
  expect(run.nodes[0].retries).toHaveLength(1);
  await edaha.model.requests[0].closed;
});

test('retry-after holds back the node and its siblings', async () => {
  edaha.script({ leaf: inOrder(later(1), 'ok') });
  const { run } = await edaha.run('fan', { input: numbers(3), limits: { concurrency: 1 } });
  const [refused, next] = edaha.model.requests;
  expect(run).toMatchObject({ status: 'done', usage: { calls: 3 } });
  expect(next.at - refused.at).toBeGreaterThanOrEqual(1000);
});

test('fallbackModel takes over on lasting overload, for later turns too, and the record says so', async () => {
  edaha.script({ spare: (request) => (request.model === OPUS ? httpError(529) : turns(call('LS'), 'ok')(request)) });
  const { run } = await edaha.run('spare');
  expect(edaha.model.requests.map(({ model }) => model)).toEqual([OPUS, OPUS, OPUS, HAIKU, HAIKU]);
  expect(run.nodes[0].receipt.notes).toEqual([`${OPUS} was overloaded, so ${HAIKU} answered`]);
  expect(Object.keys(run.usageByModel)).toEqual([HAIKU]);
});

test('a passing overload does not change the model', async () => {
  edaha.script({ spare: inOrder(httpError(529), httpError(529), 'ok') });
  expect(Object.keys((await edaha.run('spare')).run.usageByModel)).toEqual([OPUS]);
});

test('a fan-out learns of a lasting overload once, not once for each node', async () => {
  edaha.script({ spare: ({ model }) => (model === OPUS ? httpError(529) : 'ok') });
  const { run } = await edaha.run('spare-fan', { input: numbers(100) });
  expect(run.status).toBe('done');
  expect(edaha.model.requests.filter(({ model }) => model === OPUS).length).toBeLessThan(150);
});

test.for([
  ['a bad key', httpError(401, { message: 'invalid x-api-key' }), 'Check ANTHROPIC_API_KEY'],
  ["a tier's spend cap", httpError(429, { code: 'enforced_spend_limit_reached' }), 'spend limit'],
  [
    "an account's own cap",
    httpError(400, { message: 'You have reached your specified API usage limits.' }),
    'spend limit',
  ],
])('%s ends the run at once with one message, and it can be resumed', async ([, refusal, remedy]) => {
  edaha.script({ leaf: refusal });
  const { id, run, report } = await edaha.run('fan', { input: numbers(30), limits: { concurrency: 6 } });
  expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining(remedy), usage: { usd: 0 } });
  expect(edaha.model.requests.length).toBeLessThanOrEqual(6);
  expect(run.nodes.filter(({ error }) => error)).toHaveLength(1);
  expect(report.match(/resume the run/g)).toHaveLength(1);
  edaha.script({ leaf: 'ok' });
  await edaha.post(`/runs/${id}/resume`);
  expect((await edaha.wait(id)).run.status).toBe('done');
});

test('an error as long as a page is cut short in the record', async () => {
  edaha.script({ leaf: httpError(400, { message: 'x'.repeat(3_000_000) }) });
  const { run } = await edaha.run('leaf');
  expect(run.status).toBe('failed');
  expect(run.reason.length).toBeLessThan(1000);
});
