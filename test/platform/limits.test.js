// Worst cases, against the limits of Cloudflare's production runtime.
import { setTimeout } from 'node:timers/promises';
import { afterAll, afterEach, expect, test } from 'vitest';
import { readToml } from '../../src/project/config.ts';
import { call, rss, turns, useEdaha } from '../support/index.js';
import { meteredWorker } from './metered.js';

const LIMITS = {
  messageBytes: 128_000,
  batchMessages: 100,
  batchBytes: 256_000,
  parameters: 100,
  statementBytes: 100_000,
  rowBytes: 2_000_000,
};

/** With this name and a Japanese label, 30,000 nodes make more text than one RPC message holds. */
const LEAF = 'leaf'.repeat(16);

const list = { type: 'array' };
const each = (step) => ({ input: { list }, steps: [step], body: 'Done.' });
const fetchEach = (as) => ({ WebFetch: { each: 'input.list', url: `{{ item }}/${as}`, as } });
const numbers = (length) => Array.from({ length }, (_, at) => at);

const { folder, remove } = meteredWorker();
const edaha = useEdaha({
  worker: folder,
  agents: {
    asker: { tools: 'AskUserQuestion' },
    askers: each({ Agent: { subagent_type: 'asker', each: 'input.list', prompt: 'Ask.' } }),
    [LEAF]: { tools: [] },
    fan: each({ Agent: { subagent_type: LEAF, each: 'input.list', prompt: 'Go.', description: '葉'.repeat(80) } }),
    reader: { input: { list }, steps: [fetchEach('a'), fetchEach('b')], body: '{{ a.size }} {{ b.size }}' },
    searcher: { steps: [{ Grep: { pattern: 'needle', as: 'found' } }], body: '{{ found.size }}' },
    failing: { steps: [{ Fail: {} }], body: 'Done.' },
    'tools.ts': `import * as z from 'zod';
      const run = () => { throw new Error('駄'.repeat(1e6)); };
      export default [{ name: 'Fail', description: 'Fails.', input: z.object({}), readOnly: true, run }];`,
  },
});
afterAll(remove);

/** What was used since the last reading, all of which must be within the limits. */
async function meter() {
  const { counts, most } = await edaha.get('/meter');
  for (const [name, limit] of Object.entries(LIMITS)) expect(most[name] ?? 0, name).toBeLessThanOrEqual(limit);
  expect(counts.patterns, 'LIKE and GLOB take only 50 bytes').toBeUndefined();
  return { ...counts, ...most };
}
afterEach(meter);

const ask = (question) => call('AskUserQuestion', { questions: [{ question }] });
const LONG = '問'.repeat(99_000);

test("a node's open questions stay within a row, and those past it are refused", async () => {
  edaha.script({
    asker: turns(
      numbers(8).map((at) => ask(`${at} ${LONG}`)),
      'Thanks.',
    ),
  });
  const id = await edaha.start('asker', { prompt: 'Ask.' });
  await expect.poll(async () => (await edaha.get(`/runs/${id}`)).nodes[0].status, { timeout: 9000 }).toBe('waiting');
  const { questions } = await edaha.get(`/runs/${id}`);
  expect(questions).toHaveLength(5);
  for (const question of questions) await edaha.post(`/runs/${id}/answers`, { question: question.id, answer: 'Yes' });

  expect((await edaha.wait(id)).run.status).toBe('done');
  const refused = edaha.model.requests.at(-1).results.filter(({ isError }) => isError);
  expect(refused.map(({ text }) => text)).toEqual(
    Array(3).fill(expect.stringContaining('Too many questions are open')),
  );
  expect((await meter()).rowBytes).toBeGreaterThan(1_400_000);
});

test('a node may have 2,000 short questions open', async () => {
  const four = (at) => call('AskUserQuestion', { questions: numbers(4).map((n) => ({ question: `${at}.${n}?` })) });
  edaha.script({ asker: numbers(500).map(four) });
  const id = await edaha.start('asker', { prompt: 'Ask.' });
  await expect.poll(async () => (await edaha.get(`/runs/${id}`)).nodes[0].status, { timeout: 30_000 }).toBe('waiting');
  expect((await edaha.get(`/runs/${id}`)).nodes[0].receipt.failedCalls).toBe(0);
  await edaha.post(`/runs/${id}/cancel`);
});

test('a run with many long questions is listed as waiting', async () => {
  edaha.script({ asker: ask(LONG) });
  const id = await edaha.start('askers', { input: { list: numbers(10) } });
  await expect.poll(async () => (await edaha.get(`/runs/${id}`)).questions.length, { timeout: 30_000 }).toBe(10);
  await expect.poll(async () => (await edaha.get('/runs?agent=askers')).runs[0].status).toBe('waiting');
  await edaha.post(`/runs/${id}/cancel`);
});

test('a very long error ends its node at the first try', async () => {
  const { run } = await edaha.run('failing');
  expect(run).toMatchObject({ status: 'failed', nodes: [{ retries: [], error: expect.stringContaining('駄駄駄') }] });
});

test('a step has at most six requests awaiting headers', async () => {
  let [waiting, most] = [0, 0];
  edaha.web({
    async '*'({ url }) {
      most = Math.max(most, ++waiting);
      await setTimeout(100);
      waiting--;
      return rss([{ title: url }]);
    },
  });
  const { report } = await edaha.run('reader', {
    input: { list: numbers(12).map((at) => `https://example.com/${at}`) },
  });
  expect([report, most]).toEqual(['12 12\n', 6]);
});

test('runs that save the same feed in one second all end done', async () => {
  edaha.web({ '*': rss([{ title: 'One' }]) });
  const runs = await Promise.all(
    numbers(3).map(() => edaha.run('reader', { input: { list: ['https://example.com'] } })),
  );
  expect(runs.map(({ run }) => run.status)).toEqual(['done', 'done', 'done']);
  expect((await meter()).r2Refusals).toBeGreaterThan(0);
});

test('a sign-in link works in the second in which it was made', async () => {
  const { ticket } = await edaha.post('/session/tickets');
  const headers = { 'edaha-ticket': ticket, origin: edaha.local().url };
  const signIn = async () => (await edaha.request('POST', '/session', undefined, headers)).status;
  expect([await signIn(), await signIn()]).toEqual([200, 401]);
});

test('Grep reads 5,000 uploaded files in few subrequests, and one for each would be allowed', async () => {
  const files = Object.fromEntries(numbers(5000).map((at) => [`${at}.txt`, at % 100 ? 'hay' : 'needle']));
  expect((await edaha.run('searcher', { files })).report).toBe('50\n');
  const { r2Reads, objectRequests } = await meter();
  expect(r2Reads + objectRequests).toBeLessThan(200);
  expect(readToml('wrangler.toml').limits.subrequests).toBeGreaterThan(100 * 5000);
});

test('a run of 30,000 nodes is queued in batches that fit, and can be shown and followed', async () => {
  edaha.script({ [LEAF]: ({ closed }) => closed.then(() => 'Too late.') });
  const limits = { nodes: 30_000, concurrency: 606, budget: 1000 };
  const id = await edaha.start('fan', { input: { list: numbers(29_999) }, limits });
  const count = async () => (await edaha.get(`/runs/${id}?nodes=false`)).nodeCount;
  await expect.poll(count, { timeout: 90_000, interval: 500 }).toBe(30_000);
  await edaha.post(`/runs/${id}/cancel`);

  const { nodes } = await edaha.get(`/runs/${id}?wait=30`);
  expect([nodes.length, nodes.at(-1).label]).toEqual([30_000, '葉'.repeat(80)]);
  const [, data] = /^data: (.*)$/m.exec(await edaha.get(`/runs/${id}/events`));
  expect(JSON.parse(data).nodes).toHaveLength(30_000);
  expect((await meter()).batchMessages).toBe(100);
}, 150_000);
