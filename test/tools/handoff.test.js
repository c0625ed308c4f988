import { expect, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';

const edaha = useEdaha({
  agents: { desk: { tools: 'Agent(tailor)' }, tailor: { tools: [], handoff: true, maxTurns: 2 } },
});

const handOver = call('Agent', { subagent_type: 'tailor', prompt: 'They want a coat' });

async function reply({ id, run }, answer) {
  await edaha.post(`/runs/${id}/answers`, { question: run.questions[0].id, answer });
  return edaha.wait(id);
}

test("a child talks with the person until it returns, and its answer is its parent's", async () => {
  edaha.script({
    desk: turns(handOver, ({ results, latest }) => `${results[0].text} / ${latest}`),
    tailor: turns('Which colour?', 'Like https://example.com/swatch or https://example.com/made-up ?', () =>
      call('Return', { template: 'One blue coat.' }),
    ),
  });
  const first = await edaha.run('desk', { prompt: 'A coat, please' });
  expect(first.run.questions).toMatchObject([{ kind: 'message', agent: 'tailor', text: 'Which colour?' }]);

  await edaha.restart();
  const second = await reply(first, 'Blue, as at https://example.com/swatch');
  expect(second.run.questions[0].text.match(/unverified/g)).toHaveLength(1);
  const { id, run, report, nodesOf } = await reply(second, '{{ yes }}');

  expect([run.status, report]).toEqual(['done', 'One blue coat.\n']);
  expect(edaha.model.requests.map(({ agent }) => agent)).toEqual(['desk', 'tailor', 'tailor', 'tailor']);
  const transcript = (await edaha.get(`/runs/${id}/nodes/${nodesOf('tailor')[0].id}`)).turns;
  expect(transcript.flatMap(({ said }) => said)).toEqual([
    'They want a coat',
    'Blue, as at https://example.com/swatch',
    '{{ yes }}',
  ]);
  expect(transcript[0].text).toBe('Which colour?');

  await edaha.post(`/runs/${id}/messages`, { text: 'Thanks' });
  expect((await edaha.wait(id)).report).toMatch(/One blue coat.*Thanks/s);
});

test('a message to the run is the reply that a waiting child hears', async () => {
  edaha.script({
    desk: turns(handOver),
    tailor: turns('Which colour?', ({ latest }) => call('Return', { template: `${latest} it is.` })),
  });
  const { id } = await edaha.run('desk', { prompt: 'A coat' });
  await edaha.post(`/runs/${id}/messages`, { text: 'Green' });

  expect((await edaha.wait(id)).report).toBe('Green it is.\n');
});

test('a handoff that cannot start leaves its parent to answer', async () => {
  edaha.script({ desk: turns(call('Agent', { subagent_type: 'tailor', input: 5 }), 'Sorry.') });

  expect((await edaha.run('desk', { prompt: 'A coat' })).report).toContain('Sorry.');
});

test('a root with handoff is an ordinary conversation', async () => {
  edaha.script({ tailor: turns('Which colour?', ({ latest }) => `${latest} it is.`) });
  const { id, run } = await edaha.run('tailor', { prompt: 'A coat' });
  expect(run.status).toBe('done');

  await edaha.post(`/runs/${id}/messages`, { text: 'Blue' });
  expect((await edaha.wait(id)).report).toBe('Blue it is.\n');
});

test('when nobody replies, its last words are the answer', async () => {
  await edaha.restart({ vars: { EDAHA_ANSWER_WITHIN: '0.2s' } });
  edaha.script({ desk: turns(handOver), tailor: turns('Which colour?') });
  const id = await edaha.start('desk', { prompt: 'A coat' });

  await expect.poll(async () => (await edaha.wait(id)).report, { timeout: 20_000 }).toBe('Which colour?\n');
});

test('what it wrote beside a call reaches the person too', async () => {
  const prices = ['Wool is $90, and linen $60.', call('Return', { value: 'nothing' })];
  edaha.script({ desk: turns(handOver), tailor: turns(prices, 'Which do you want?') });
  const { run } = await edaha.run('desk');
  expect(run.questions[0].text).toBe('Wool is $90, and linen $60.\n\nWhich do you want?');
});
