import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { call, cut, inOrder, reply, search, stall, turns, useEdaha } from '../support/index.js';
import { fan, numbers } from './fan.js';

const edaha = useEdaha({
  agents: {
    fan: fan('leaf'),
    leaf: { tools: [] },
    lead: { tools: 'Agent', model: 'opus', input: { items: { type: 'array', default: [] } } },
    finder: { tools: 'WebSearch', model: 'sonnet' },
    swarm: { tools: 'Agent', model: 'opus' },
    thrifty: { tools: 'Agent', limits: { nodes: 2, budget: 3 } },
    reader: {
      input: { items: { type: 'array' } },
      steps: [{ WebFetch: { each: 'input.items', url: 'https://example.com/{{ item }}' } }],
      body: '{{ r1 | size }} read',
    },
  },
});

const runFan = (count, limits) => edaha.run('fan', { input: numbers(count), limits });
const doneOf = (nodes) => nodes.filter(({ status }) => status === 'done');

test("limits are the request's, then the root file's, then the defaults", async () => {
  edaha.script({ thrifty: 'ok' });
  const { run } = await edaha.run('thrifty', { limits: { budget: 2 } });
  expect(run.limits).toEqual({ depth: 5, nodes: 2, fetches: 1000, concurrency: 64, budget: 2, minutes: 60 });
});

test('nodes: further children are refused, and the rest of the work is kept', async () => {
  edaha.script({ leaf: 'ok' });
  const { run, report } = await runFan(10, { nodes: 4 });
  expect(run).toMatchObject({ status: 'partial', reason: 'The run met its limit of 4 nodes.', nodeCount: 4 });
  expect(report).toMatch(/^ok ok ok\s.*Missing.*limit of 4 nodes/s);
});

test('depth: steps at the limit cannot start a child', async () => {
  const { run } = await runFan(1, { depth: 1 });
  expect(run).toMatchObject({ status: 'partial', reason: expect.stringContaining('depth limit of 1'), nodeCount: 1 });
});

test('fetches: further fetches are refused, and a resume with a higher limit makes them', async () => {
  edaha.web({ '*': [1] });
  const { id, run, report } = await edaha.run('reader', { input: numbers(5), limits: { fetches: 3 } });
  expect(edaha.fetched).toHaveLength(3);
  expect(run).toMatchObject({ status: 'partial', reason: 'The run met its limit of 3 fetches.' });
  expect(report).toMatch(/^3 read.*Could not fetch/s);
  await edaha.post(`/runs/${id}/resume`, { limits: { fetches: 8 } });
  expect(await edaha.wait(id)).toMatchObject({ run: { status: 'done' }, report: '5 read\n' });
});

test('concurrency: steps wait their turn', async () => {
  let [now, peak] = [0, 0];
  edaha.script(async () => {
    peak = Math.max(peak, ++now);
    await vi.waitUntil(() => peak >= 3, { timeout: 20_000 });
    await sleep(30);
    now--;
    return 'ok';
  });
  expect((await runFan(12, { concurrency: 3 })).run.status).toBe('done');
  expect(peak).toBe(3);
});

test('minutes: the run stops, hangs up, and shows what it finished', async () => {
  edaha.script({ leaf: ({ prompt }) => (prompt === '1' ? 'The first' : stall()) });
  const { run, report } = await runFan(2, { minutes: 0.04 });
  expect(run).toMatchObject({ status: 'partial', reason: 'The run met its limit of 0.04 minutes.' });
  expect(report).toMatch(/Finished work.*The first/s);
  await Promise.all(edaha.model.requests.map(({ closed }) => closed));
});

describe('budget', () => {
  /** Answers with `content`, and bills for the longest reply that the request allows. */
  const longest = (content, stop) => (request) =>
    reply(content, { stop, usage: { input_tokens: 100, output_tokens: request.body.max_tokens } });
  /** At Sonnet's prices. */
  const billed = (requests) => requests.reduce((usd, { body }) => usd + (100 * 2 + body.max_tokens * 10) / 1e6, 0);

  test('is never passed, though every reply is as long as it may be', async () => {
    edaha.script({ leaf: longest('ok') });
    const { run, nodesOf } = await runFan(40, { budget: 0.5 });
    expect(run).toMatchObject({ status: 'partial', reason: 'The run met its budget of $0.5.' });
    expect(run.usage.usd).toBeCloseTo(billed(edaha.model.requests), 6);
    expect(run.usage.usd).toBeLessThanOrEqual(0.5);
    expect(run.usage.usd).toBeGreaterThan(0.49);
    expect(doneOf(nodesOf('leaf'))).toHaveLength(edaha.model.requests.length);
  });

  test('makes calls wait for others to settle, and does not shorten them while it need not', async () => {
    edaha.script({ leaf: 'ok' });
    expect((await runFan(20, { budget: 0.2 })).run.status).toBe('done');
    expect(new Set(edaha.model.requests.map(({ body }) => body.max_tokens))).toEqual(new Set([8000]));
  });

  test('bounds the raising of max_tokens', async () => {
    edaha.script({ leaf: longest('Half a', 'max_tokens') });
    const { run } = await edaha.run('leaf', { limits: { budget: 1 } });
    expect(edaha.model.requests.map(({ body }) => body.max_tokens)).toEqual([8000, 32_000]);
    expect(run).toMatchObject({ status: 'partial', usage: { calls: 2 } });
    expect(run.usage.usd).toBeCloseTo(billed(edaha.model.requests), 6);
  });

  test('counts streams that were cut', async () => {
    edaha.script({ leaf: ['x'.repeat(40_000), cut()] });
    const { run } = await edaha.run('leaf', { limits: { budget: 0.2 } });
    const written = edaha.model.requests.reduce((tokens, { body }) => tokens + body.max_tokens, 0);
    expect(run).toMatchObject({ status: 'partial', usage: { calls: 3, outputTokens: written } });
    expect(run.usage.usd).toBeLessThanOrEqual(0.2);
  });

  test('counts the searches of a stream that was cut', async () => {
    const finder = turns(call('WebSearch', { query: 'owls' }), 'ok');
    edaha.script({ finder, 'edaha:search': inOrder([search('owls', []), cut()], [search('owls', []), 'None']) });
    const { nodesOf } = await edaha.run('finder');
    expect(nodesOf('edaha:search')[0].usage.usd).toBeGreaterThan(0.02);
  });

  test('that is too small for any reply makes no call', async () => {
    const { run } = await edaha.run('leaf', { limits: { budget: 0.001 } });
    expect(run).toMatchObject({ status: 'partial', usage: { calls: 0, usd: 0 } });
  });
});

test('an agent that copies itself for ever is stopped by the default limits', async () => {
  const copies = numbers(8).items.map((item) => call('Agent', { subagent_type: 'swarm', prompt: `Part ${item}` }));
  edaha.script(({ tools, body }) =>
    reply(tools.includes('Agent') ? copies : 'Bottom', { usage: { output_tokens: Math.min(1500, body.max_tokens) } }),
  );
  const { run } = await edaha.run('swarm');
  expect(run).toMatchObject({ status: 'partial', nodeCount: 500, usage: { calls: edaha.model.requests.length } });
  expect(run.usage.usd).toBeLessThanOrEqual(5);
});

test('usage is kept by node, agent and model, with cache and search charges', async () => {
  const cached = {
    input_tokens: 1000,
    output_tokens: 100,
    cache_read_input_tokens: 2000,
    cache_creation_input_tokens: 400,
  };
  const searched = { input_tokens: 1000, output_tokens: 100, server_tool_use: { web_search_requests: 2 } };
  const finders = ['a', 'b'].map((prompt) => call('Agent', { subagent_type: 'finder', prompt }));
  edaha.script({
    lead: turns(reply(finders, { usage: cached }), reply('Found', { usage: cached })),
    finder: reply('ok', { usage: searched }),
  });
  const { run, nodesOf } = await edaha.run('lead');
  const lead = {
    calls: 2,
    inputTokens: 6800,
    outputTokens: 200,
    cacheReadTokens: 4000,
    cacheWriteTokens: 800,
    searches: 0,
    usd: 0.0168,
  };
  const finder = {
    calls: 2,
    inputTokens: 2000,
    outputTokens: 200,
    cacheReadTokens: 0,
    cacheWriteTokens: 0,
    searches: 4,
    usd: 0.046,
  };
  expect(run.usageByAgent).toEqual({ lead, finder });
  expect(run.usageByModel).toEqual({ 'claude-opus-5-6': lead, 'claude-sonnet-5-6': finder });
  expect(nodesOf('finder').map(({ usage }) => usage.usd)).toEqual([0.023, 0.023]);
  expect(run.usage).toMatchObject({ calls: 4, inputTokens: 8800, usd: 0.0628 });
});

test('a parent with 1,000 children stays small', async () => {
  edaha.script({
    lead: turns(call('Agent', { subagent_type: 'leaf', each: 'input.items' }), 'All read'),
    leaf: 'A long answer. '.repeat(100),
  });
  const { run } = await edaha.run('lead', { input: numbers(1000), limits: { nodes: 1001, budget: 50 } });
  expect(run).toMatchObject({ status: 'done', nodeCount: 1001 });
  const [{ text }] = edaha.model.requestsOf('lead')[1].results;
  expect(text).toContain('1000 of 1000 done');
  expect(text.length).toBeLessThan(9000);
});
