import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadAnswer, saveAnswer } from '../../src/reuse/answers.ts';
import { tick } from '../schedules/tick.js';
import { httpError, inOrder, useEdaha } from '../support/index.js';

const leaf = { tools: [], cache: '1d' };
const fanOut = { Agent: { subagent_type: 'leaf', each: 'input.words', model: '{{ input.model }}', as: 'all' } };
const edaha = useEdaha({
  agents: {
    leaf,
    brief: { tools: [], cache: '1s' },
    plain: { tools: [] },
    typed: { ...leaf, output: { stars: { type: 'integer', maximum: 5 } } },
    lead: {
      input: { words: { type: 'array' }, model: { type: 'string', default: 'sonnet' } },
      steps: [fanOut],
      body: '{% for one in all %}{{ one.answer }};{% endfor %}',
    },
  },
  script: ({ latest }) => `Did ${latest}`,
});

const callsOf = async (agent, options) => (await edaha.run(agent, options)).run.usage.calls;
const bucket = () => edaha.local().miniflare.getR2Bucket('BUCKET');
const keys = async () => (await (await bucket()).list({ prefix: 'answers/' })).objects.map(({ key }) => key);

test('a hit says so and costs nothing, with no budget left to speak of', async () => {
  const input = { words: ['a', 'b'] };
  const first = await edaha.run('lead', { input });
  const second = await edaha.run('lead', { input, limits: { budget: 0.000001 } });

  expect(second.run).toMatchObject({ status: 'done', usage: { calls: 0, usd: 0 } });
  expect(second.report).toBe('Did a;Did b;\n');
  expect(first.nodesOf('leaf')[0].receipt.notes).toEqual([]);
  expect(second.nodesOf('leaf')[0].receipt.notes).toEqual(['answered from the cache']);
  expect(edaha.model.requests).toHaveLength(2);
});

test('a miss still keeps to the budget', async () => {
  const { run } = await edaha.run('lead', { input: { words: ['dear'] }, limits: { budget: 0.000001 } });
  expect(run).toMatchObject({ status: 'partial', reason: expect.stringContaining('budget') });
  expect(edaha.model.requests).toEqual([]);
});

test('another input, model or definition is a miss, and a restart is not', async () => {
  const words = ['c'];
  await edaha.run('lead', { input: { words } });
  expect(await callsOf('lead', { input: { words: ['c', 'd'] } })).toBe(1);
  expect(await callsOf('lead', { input: { words, model: 'haiku' } })).toBe(1);
  await edaha.restart();
  expect(await callsOf('lead', { input: { words } })).toBe(0);
  await edaha.restart({ agents: { leaf: { ...leaf, body: 'Be terse.' } } });
  expect(await callsOf('lead', { input: { words } })).toBe(1);
});

test('an agent without `cache` keeps nothing', async () => {
  expect([await callsOf('plain'), await callsOf('plain')]).toEqual([1, 1]);
});

test.each([
  ['failed', 'leaf', httpError(400)],
  ['was not accepted', 'typed', { stars: 9 }],
  ['cites a link that it never saw', 'leaf', 'See https://example.com/invented'],
])('an answer that %s is not kept', async (prompt, agent, reply) => {
  const before = await keys();
  edaha.script(() => reply);
  await edaha.run(agent, { prompt });
  expect(edaha.model.requests.length).toBeGreaterThan(0);
  expect(await keys()).toEqual(before);
});

test('a repaired answer is kept as repaired', async () => {
  edaha.script(inOrder({ stars: 9 }, { stars: 4 }));
  const first = await edaha.run('typed', { prompt: 'repair' });
  const second = await edaha.run('typed', { prompt: 'repair' });
  expect([first.run.usage.calls, second.run.usage.calls]).toEqual([2, 0]);
  expect(second.report).toBe(first.report);
});

test('a trial neither writes nor reads', async () => {
  const calls = [];
  for (const trial of [true, false, true, false]) calls.push(await callsOf('leaf', { prompt: 'trial', trial }));
  expect(calls).toEqual([1, 1, 1, 0]);
});

test('a conversation goes on from a cached answer, and does not replace it', async () => {
  await edaha.run('leaf', { prompt: 'talk' });
  const { id } = await edaha.run('leaf', { prompt: 'talk' });
  await edaha.post(`/runs/${id}/messages`, { text: 'more' });

  expect((await edaha.wait(id)).report).toBe('Did more\n');
  expect(JSON.stringify(edaha.model.requests[1].body.messages)).toContain('Did talk');
  expect((await edaha.run('leaf', { prompt: 'talk' })).report).toBe('Did talk\n');
});

test('a damaged entry is a miss, and is replaced', async () => {
  const before = await keys();
  await edaha.run('leaf', { prompt: 'damage' });
  await (
    await bucket()
  ).put(
    (await keys()).find((key) => !before.includes(key)),
    '{"text": 5',
  );
  expect([await callsOf('leaf', { prompt: 'damage' }), await callsOf('leaf', { prompt: 'damage' })]).toEqual([1, 0]);
});

test('a bucket that is down is a miss, and no error', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const down = () => Promise.reject(new Error('down'));
  expect(await loadAnswer({ get: down }, 'key', 60)).toBeUndefined();
  await saveAnswer({ put: down }, 'key', 60, { text: 'A', tokens: 1 });
  expect(warn).toHaveBeenCalledTimes(2);
});

test('an answer expires, and is later deleted', async () => {
  await edaha.run('leaf', { prompt: 'lasting' });
  const lasting = await keys();
  await edaha.run('brief');
  await sleep(1100);
  expect(await callsOf('brief')).toBe(1);

  expect(await keys()).toHaveLength(lasting.length + 1);
  for (let hours = 2; hours < 18; hours++) {
    await tick(edaha, `${new Date(Date.now() + hours * 3_600_000).toISOString().slice(0, 13)}:00Z`);
  }
  expect(await keys()).toEqual(lasting);
});

test('a rehearsal neither writes nor reads', async () => {
  await edaha.run('leaf', { prompt: 'real' });
  const before = await keys();
  await edaha.restart({ vars: { EDAHA_REHEARSAL: '1' } });
  expect([await callsOf('leaf', { prompt: 'real' }), await callsOf('leaf', { prompt: 'new' })]).toEqual([1, 1]);
  expect(await keys()).toEqual(before);
});
