import { expect, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';

const depth = { question: 'How deep?', options: [{ label: 'quick' }, { label: 'deep', description: 'Slow' }] };

const edaha = useEdaha({
  agents: {
    lead: { tools: 'Agent' },
    asker: { tools: 'AskUserQuestion' },
    form: { steps: [{ AskUserQuestion: { questions: [depth], as: 'depth' } }], body: 'Going {{ depth }}.' },
  },
});

const answer = (id, question, text) => edaha.post(`/runs/${id}/answers`, { question: question.id, answer: text });
const echo = ({ results }) => results.map(({ text }) => text).join('\n');

async function questionsOf(id, count) {
  await expect.poll(async () => (await edaha.wait(id)).run.questions, { timeout: 20_000 }).toHaveLength(count);
  return (await edaha.wait(id)).run.questions;
}

test('a question from a child surfaces at the run, survives a restart, and resumes that node alone', async () => {
  edaha.script({
    lead: turns([call('Agent', { subagent_type: 'asker', prompt: 'Ask' }), call('Return', { value: 'r1' })]),
    asker: turns(call('AskUserQuestion', { questions: [depth] }), echo),
  });
  const { id, run } = await edaha.run('lead', { prompt: 'Go' });
  expect(run.status).toBe('waiting');
  expect(run.questions).toMatchObject([{ agent: 'asker', kind: 'question', text: 'How deep?', default: null }]);

  await edaha.restart();
  expect((await edaha.wait(id)).run.questions).toEqual(run.questions);
  await answer(id, run.questions[0], 'deep');

  expect((await edaha.wait(id)).report).toContain('How deep?\ndeep');
  expect(edaha.model.requests.map(({ agent }) => agent)).toEqual(['lead', 'asker', 'asker']);
});

test('the same question from two nodes is two questions, and a call waits for all of its own', async () => {
  edaha.script({
    lead: turns(
      ['A', 'B'].map((prompt) => call('Agent', { subagent_type: 'asker', prompt })),
      'Done.',
    ),
    asker: turns(call('AskUserQuestion', { questions: [depth, { question: 'Why?' }] }), echo),
  });
  const id = await edaha.start('lead', { prompt: 'Go' });
  const questions = await questionsOf(id, 4);
  expect(new Set(questions.map((question) => question.id)).size).toBe(4);
  for (const question of questions) await answer(id, question, `${question.node} ${question.text}`);

  const { nodesOf } = await edaha.wait(id);
  for (const node of nodesOf('asker'))
    expect(node.summary).toMatch(new RegExp(`${node.id} How deep.*${node.id} Why`, 's'));
});

test('steps may ask, and store the answer', async () => {
  const { id, run } = await edaha.run('form');
  await answer(id, run.questions[0], 'deep');

  expect((await edaha.wait(id)).report).toContain('Going deep.');
});

test('a question that was open at a cancel is asked again on resume', async () => {
  const { id } = await edaha.run('form');
  await edaha.post(`/runs/${id}/cancel`);
  await expect.poll(async () => (await edaha.wait(id)).run.status).toBe('cancelled');
  await edaha.post(`/runs/${id}/resume`);
  await answer(id, (await questionsOf(id, 1))[0], 'quick');

  expect((await edaha.wait(id)).report).toContain('Going quick.');
});

test('unattended, a question takes its default, and the model is told so', async () => {
  await edaha.restart({ vars: { EDAHA_ANSWER_WITHIN: '0.2s' } });
  edaha.script({ asker: turns(call('AskUserQuestion', { questions: [{ ...depth, default: 'deep' }] }), echo) });
  const id = await edaha.start('asker', { prompt: 'Go' });
  await questionsOf(id, 0);

  expect((await edaha.wait(id)).report).toContain('Nobody answered "How deep?", so it took its default: deep');
});
