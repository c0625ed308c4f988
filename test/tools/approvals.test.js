import { expect, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';

const edaha = useEdaha({
  web: { '*': 'A page' },
  agents: {
    reader: { tools: 'WebFetch', approve: 'WebFetch', input: { pages: { type: 'array', default: ['a', 'b'] } } },
    lead: { tools: 'Agent(worker), Write', approve: 'Agent, Write', permissionMode: 'bypassPermissions' },
    worker: { tools: [] },
    quiet: { tools: 'WebFetch', approve: 'WebFetch', permissionMode: 'dontAsk' },
    searcher: { tools: 'WebSearch', approve: 'WebSearch' },
    timed: {
      approve: 'WebFetch',
      steps: [{ WebFetch: { url: "https://example.com/{{ 'now' | date: '%s%L' }}" } }],
      body: 'Fetched.',
    },
  },
});

const echo = ({ results }) => results.map(({ text }) => text).join('\n');
const fetching = (path) => call('WebFetch', { url: `https://example.com/${path}` });
const argumentsIn = ({ run }) => JSON.parse(run.questions[0].text.replace(/^\w+/, ''));

async function decide({ id, run }, answer) {
  await edaha.post(`/runs/${id}/answers`, { question: run.questions[0].id, answer });
  return edaha.wait(id);
}

test('an approval covers one call, and a denial is a failed call that the model reads', async () => {
  edaha.script({ reader: turns(fetching('a'), fetching('a'), echo) });
  const first = await edaha.run('reader');
  expect(first.run.questions).toMatchObject([{ kind: 'approval', agent: 'reader', default: 'no' }]);
  expect(edaha.fetched).toEqual([]);

  const second = await decide(first, 'yes');
  expect(second.run.status).toBe('waiting');
  const { run } = await decide(second, 'no');

  expect(run.status).toBe('done');
  expect(edaha.fetched).toHaveLength(1);
  expect(edaha.model.requests[2].results).toMatchObject([{ isError: true, text: expect.stringContaining('denied') }]);
});

test('it shows templates rendered, for each item', async () => {
  edaha.script({
    reader: turns(call('WebFetch', { each: 'input.pages', url: 'https://example.com/{{ item }}' }), 'Ok'),
  });
  const asked = await edaha.run('reader');

  expect(argumentsIn(asked).map(({ url }) => url)).toEqual(['https://example.com/a', 'https://example.com/b']);
  await decide(asked, 'no');
});

test('it shows the values behind names, and invisible characters, whatever the permission mode', async () => {
  edaha.script({
    lead: turns(
      call('Agent', { subagent_type: 'worker', prompt: 'Do {{ prompt }}' }),
      call('Write', { file_path: 'out.txt', value: 'r1' }),
      'Ok',
    ),
    worker: 'pay \u202e001',
  });
  const starting = await edaha.run('lead', { prompt: 'the sums' });
  expect(argumentsIn(starting)).toEqual({ subagent_type: 'worker', prompt: 'Do the sums' });

  const writing = await decide(starting, 'yes');
  expect(writing.run.questions[0].text).toContain('"value": "pay \\u202e001"');
  expect((await decide(writing, 'yes')).run.status).toBe('done');
});

test('dontAsk denies without asking', async () => {
  edaha.script({ quiet: turns(fetching('a'), echo) });

  expect((await edaha.run('quiet')).report).toContain('dontAsk');
  expect(edaha.fetched).toEqual([]);
});

test('a search can be made to wait for approval', async () => {
  edaha.script({ searcher: call('WebSearch', { query: 'owls' }) });
  const { run } = await edaha.run('searcher');
  expect(run.questions).toMatchObject([{ kind: 'approval', text: expect.stringContaining('"query": "owls"') }]);
  expect(run.nodeCount).toBe(1);
});

test('a denied step fails its node, and a resume asks again, once, though its template holds the time', async () => {
  const { id, run } = await decide(await edaha.run('timed'), 'no');
  expect(run.status).toBe('failed');

  await edaha.post(`/runs/${id}/resume`);
  expect((await decide(await edaha.wait(id), 'yes')).report).toBe('Fetched.\n');
});

test('unattended, an approval is denied and the run says so', async () => {
  await edaha.restart({ vars: { EDAHA_ANSWER_WITHIN: '0.2s' } });
  edaha.script({ reader: turns(fetching('a'), 'Gave up.') });
  const id = await edaha.start('reader');
  await expect.poll(async () => (await edaha.wait(id)).run.status, { timeout: 20_000 }).toBe('partial');

  expect((await edaha.wait(id)).report).toContain('nobody approved it in time');
  expect(edaha.fetched).toEqual([]);
});
