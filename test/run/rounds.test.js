import { expect, test } from 'vitest';
import { call, httpError, stall, useEdaha } from '../support/index.js';

const FEED = 'https://example.com/feed';
const edaha = useEdaha({
  agents: { reader: { tools: 'WebFetch' }, talker: { tools: [] }, hasty: { tools: 'WebFetch', maxTurns: 1 } },
});

const saidTo = ({ body }) =>
  body.messages
    .filter(({ role }) => role === 'user')
    .flatMap(({ content }) => content.flatMap(({ text }) => text ?? []));

async function say(id, text) {
  await edaha.post(`/runs/${id}/messages`, { text });
  return edaha.wait(id);
}

async function roundsOf(id) {
  const { rounds } = await edaha.get(`/runs/${id}/rounds`);
  const read = async ({ round, kind, message, status }) => [
    kind,
    message,
    status,
    await edaha.get(`/runs/${id}/rounds/${round}/report`),
  ];
  return Promise.all(rounds.map(read));
}

test('a partial run stays partial after a follow-up, and a resume then does its task', async () => {
  edaha.web({ [FEED]: 404 });
  edaha.script({
    reader({ turn, latest, results }) {
      if (turn === 1) return call('WebFetch', { url: FEED });
      return latest ? 'It answered 404.' : results[0].isError ? 'No news.' : 'News!';
    },
  });
  const { id } = await edaha.run('reader', { prompt: FEED });
  expect((await say(id, 'Why is it missing?')).run).toMatchObject({
    status: 'partial',
    followUp: true,
    resume: { limits: {} },
  });

  edaha.web({ [FEED]: 'Text' });
  await edaha.post(`/runs/${id}/resume`);
  expect((await edaha.wait(id)).run).toMatchObject({ status: 'done', followUp: false, answer: 'News!' });
  expect(await roundsOf(id)).toEqual([
    ['start', FEED, 'partial', expect.stringMatching(/^No news.*404/s)],
    ['message', 'Why is it missing?', 'partial', expect.stringMatching(/^It answered 404.*Missing/s)],
    ['resume', null, 'done', 'News!\n'],
  ]);
});

test.each([
  ['cancelled', stall()],
  ['failed', httpError(400)],
])('a follow-up that was %s is kept as a round, and is not sent with the next', async (status, trouble) => {
  edaha.script({ talker: ({ latest }) => (latest === 'First' ? trouble : `On ${latest}`) });
  const { id } = await edaha.run('talker', { prompt: 'Task' });
  await edaha.post(`/runs/${id}/messages`, { text: 'First' });
  await expect.poll(() => edaha.model.requests).toHaveLength(2);
  if (status === 'cancelled') await edaha.post(`/runs/${id}/cancel`);
  await edaha.wait(id);
  await say(id, 'Second');

  expect(saidTo(edaha.model.requests.at(-1))).toEqual(['Task', 'Second']);
  expect(await roundsOf(id)).toEqual([
    ['start', 'Task', 'done', 'On Task\n'],
    ['message', 'First', status, expect.stringContaining('did not finish')],
    ['message', 'Second', 'done', 'On Second\n'],
  ]);
});

test('a resume goes on with a follow-up that failed', async () => {
  edaha.script({ talker: ({ turn }) => (turn === 1 ? 'Done.' : httpError(400)) });
  const { id } = await edaha.run('talker', { prompt: 'Task' });
  await say(id, 'More');
  edaha.script({ talker: ({ latest }) => `On ${latest}` });
  await edaha.post(`/runs/${id}/resume`);
  expect((await edaha.wait(id)).run).toMatchObject({ status: 'done', followUp: true, answer: 'On More' });
});

test('the time between rounds is idle, for the run and for its nodes', async () => {
  edaha.script({ talker: httpError(400) });
  const { id, run: first } = await edaha.run('talker');
  await edaha.post(`/runs/${id}/resume`);
  const { run } = await edaha.wait(id);
  const { startedAt } = (await edaha.get(`/runs/${id}/rounds`)).rounds[1];

  expect(run.idleMs).toBe(startedAt - first.endedAt);
  expect(run.nodes[0].idleMs).toBe(startedAt - first.nodes[0].endedAt);
  expect((await edaha.request('GET', `/runs/${id}/rounds/3/report`)).status).toBe(404);
});

test('a message to a run that was stopped before any reply is sent with its task', async () => {
  edaha.script({ talker: (request) => (saidTo(request).length > 1 ? saidTo(request).join(' ') : httpError(400)) });
  const { id } = await edaha.run('talker', { prompt: 'Task' });
  expect((await say(id, 'in French')).run).toMatchObject({ status: 'done', answer: 'Task in French' });
});

test('a task that a limit stopped stays partial when it is asked about, and a resume finishes it', async () => {
  const fetchIt = call('WebFetch', { url: FEED });
  edaha.web({ [FEED]: 'Text' });
  edaha.script({ hasty: ({ turn, latest }) => (turn === 1 ? fetchIt : latest ? 'Too few turns.' : 'News!') });
  const { id, run } = await edaha.run('hasty');
  expect(run.status).toBe('partial');
  expect((await say(id, 'Why?')).run).toMatchObject({ status: 'partial', answer: 'Too few turns.' });
  await edaha.post(`/runs/${id}/resume`);
  expect((await edaha.wait(id)).run).toMatchObject({ status: 'done', answer: 'News!' });
});
