import { describe, expect, test } from 'vitest';
import { call, httpError, inOrder, reply, stall, turns, useEdaha } from '../support/index.js';
import { fan, numbers } from './fan.js';

const edaha = useEdaha({
  agents: {
    fan: fan('leaf'),
    leaf: { tools: [], model: 'opus' },
    terse: { tools: [], maxTokens: 200 },
    wordy: { tools: 'Glob', maxTokens: 200 },
    pair: { steps: [['leaf', 'spare'].map((subagent_type) => ({ Agent: { subagent_type } }))], body: 'Both' },
    spare: { tools: [], model: 'opus', fallbackModel: 'haiku' },
    lead: { tools: 'Agent(leaf), WebFetch' },
  },
});

const usual = reply('ok', { usage: { input_tokens: 500, output_tokens: 200 } });

describe('calls in flight are charged for the time that they ran', () => {
  test('when a crash loses them, so that the run can still finish', async () => {
    edaha.script({ leaf: () => new Promise(() => {}) });
    const id = await edaha.start('fan', { input: numbers(100) });
    await expect.poll(() => edaha.model.requests.length).toBeGreaterThan(20);
    edaha.script({ leaf: usual });
    await edaha.restart();
    const { run } = await edaha.wait(id);
    expect(run.status).toBe('done');
    expect(run.usage.calls).toBeGreaterThanOrEqual(edaha.model.requests.length);
    expect(run.usage.usd).toBeLessThan(2.5);
  });

  test('when a cancel hangs them up', async () => {
    edaha.script({ leaf: ['Some words', stall()] });
    const id = await edaha.start('fan', { input: numbers(100) });
    await expect.poll(() => edaha.model.requests.length).toBeGreaterThan(20);
    const { usage } = await edaha.post(`/runs/${id}/cancel`);
    expect(usage.usd).toBeGreaterThan(0);
    expect(usage.usd).toBeLessThan(1.5);
  });
});

describe('an item that is dear', () => {
  const items = ['word '.repeat(180_000), ...numbers(20).items];

  test('fails by itself, and the run says what it needs', async () => {
    edaha.script({ leaf: usual });
    const { id, run, report } = await edaha.run('fan', { input: { items }, limits: { budget: 0.8 } });
    expect(run).toMatchObject({ status: 'partial', usage: { calls: 20 } });
    expect(run.reason).toMatch(
      /^The next call of leaf needs up to \$1\.\d\d, and \$0\.68\d* of the budget of \$0\.8 is left/,
    );
    expect(report.match(/\bok\b/g)).toHaveLength(20);

    await edaha.post(`/runs/${id}/resume`, run.resume);
    expect((await edaha.wait(id)).run).toMatchObject({ status: 'done', usage: { calls: 21 } });
  });

  test('only by its bytes has its tokens counted, and runs', async () => {
    edaha.script({ leaf: usual });
    expect((await edaha.run('fan', { input: { items }, limits: { budget: 2 } })).run.status).toBe('done');
  });
});

test('a reply that is always cut gets more room twice, and no resume is offered', async () => {
  edaha.script({ terse: reply('again and again', { stop: 'max_tokens' }) });
  const { run } = await edaha.run('terse');
  expect(edaha.model.requests.map(({ body }) => body.max_tokens)).toEqual([200, 800, 3200]);
  expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining('Raise maxTokens'), resume: null });
});

describe('a refusal that asks for a long wait', () => {
  const refusal = httpError(429, { headers: { 'retry-after': '86400' } });

  test('ends the run with that reason, and holds up no later one', async () => {
    edaha.script({ leaf: inOrder(refusal, 'ok') });
    const { run } = await edaha.run('leaf');
    expect(run).toMatchObject({ status: 'failed', reason: expect.stringMatching(/429.*asks for a wait until 2/) });
    expect((await edaha.run('leaf')).run.status).toBe('done');
  });

  test('of ten minutes, met by a sibling, does not keep an agent from its fallback', async () => {
    const waiting = httpError(429, { headers: { 'retry-after': '600' } });
    edaha.script({ leaf: waiting, spare: ({ model }) => (model.includes('opus') ? waiting : model) });
    const id = await edaha.start('pair', { limits: { concurrency: 1 } });
    await expect.poll(() => edaha.model.requests.at(-1)?.model, { timeout: 20_000 }).toContain('haiku');
    await edaha.post(`/runs/${id}/cancel`);
  });

  test('goes to the fallback model', async () => {
    edaha.script({ spare: ({ model }) => (model.includes('opus') ? refusal : model) });
    expect((await edaha.run('spare')).report).toContain('haiku');
  });
});

describe('a resume', () => {
  const full = reply('', { stop: 'model_context_window_exceeded' });
  const start = call('Agent', { subagent_type: 'leaf', prompt: 'Read it all' });

  test('is neither offered nor taken after a full context, until a file changes', async () => {
    edaha.script({ lead: turns(start, 'It failed.'), leaf: full });
    const { id, run } = await edaha.run('lead');
    expect(run).toMatchObject({ status: 'partial', resume: null });
    await expect(edaha.post(`/runs/${id}/resume`)).rejects.toThrow(/409.*context window is full.*Change its files/);

    await edaha.restart({ agents: { leaf: { tools: [], model: 'opus', body: 'You are the leaf agent. Be brief.' } } });
    edaha.script({ lead: turns(start, 'It worked.'), leaf: 'ok' });
    await edaha.post(`/runs/${id}/resume`);
    expect((await edaha.wait(id)).run.status).toBe('done');
  });

  test('takes a raised maxTokens, even for a node with a history', async () => {
    const long = ({ body }) => reply('Long', { stop: body.max_tokens > 10_000 ? 'end_turn' : 'max_tokens' });
    edaha.script({ wordy: turns(call('Glob', { pattern: '*' }), long) });
    const { id } = await edaha.run('wordy');
    await edaha.restart({ agents: { wordy: { tools: 'Glob', maxTokens: 20_000 } } });
    await edaha.post(`/runs/${id}/resume`);
    expect((await edaha.wait(id)).run.status).toBe('done');
  });

  test('is offered when something else may pass', async () => {
    edaha.web({ '*': 404 });
    edaha.script({
      lead: turns([start, call('WebFetch', { url: 'https://example.com/a' })], 'It failed.'),
      leaf: full,
    });
    expect((await edaha.run('lead', { prompt: 'https://example.com/a' })).run.resume).toEqual({ limits: {} });
  });

  test('is offered with limits that work', async () => {
    edaha.script({ leaf: usual });
    const { id, run } = await edaha.run('fan', { input: numbers(30), limits: { nodes: 3 } });
    await edaha.post(`/runs/${id}/resume`, run.resume);
    expect((await edaha.wait(id)).run.status).toBe('done');
  });
});
