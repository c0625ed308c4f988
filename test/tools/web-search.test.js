import { expect, test } from 'vitest';
import { call, httpError, inOrder, raw, reply, search, turns, useEdaha } from '../support/index.js';
import { fan, numbers } from '../run/fan.js';

const edaha = useEdaha({
  agents: {
    scout: { tools: 'WebSearch, NotebookEdit' },
    fan: fan('scout'),
    typed: { tools: 'WebSearch', output: { owls: { type: 'integer' } } },
    fixed: {
      steps: [{ WebSearch: { query: '{{ prompt }}', allowed_domains: ['example.com'], as: 'found' } }],
      body: '{{ found.findings }} {{ found.sources | map: "title" | join }}',
    },
  },
});

const ask = call('WebSearch', { query: 'owls' });
const found = ['I will search.', search('owls', [{ title: 'Owls', url: 'https://example.com/owls' }]), 'Owls hoot.'];

test('a search is one small request on the cheapest model, and its sources pass the link check', async () => {
  const answer = 'See https://example.com/owls and https://example.com/invented';
  edaha.script({ scout: turns(ask, answer, answer), 'edaha:search': found });
  const { run } = await edaha.run('scout', { prompt: 'Owls' });

  expect(edaha.model.requestsOf('edaha:search')).toMatchObject([{ model: 'claude-haiku-5-5', prompt: 'owls' }]);
  expect(run.nodes[0].receipt.unverifiedLinks).toEqual(['https://example.com/invented']);
  expect(run.usageByAgent['edaha:search']).toMatchObject({ searches: 1, usd: expect.closeTo(0.01, 3) });
});

test('steps can search, even at the limits of depth and nodes', async () => {
  edaha.script({ 'edaha:search': found });
  const { run, report } = await edaha.run('fixed', { prompt: 'owls', limits: { depth: 1, nodes: 1 } });
  expect([run.status, report]).toEqual(['done', 'Owls hoot. Owls\n']);
  expect(edaha.model.requests[0].body.tools[0].allowed_domains).toEqual(['example.com']);
});

test("the API's search is never sent together with structured output", async () => {
  edaha.script({ typed: turns(ask, { owls: 1 }), 'edaha:search': found });
  await edaha.run('typed');
  expect(edaha.model.requests.filter(({ tools, schema }) => schema && tools.includes('web_search'))).toEqual([]);
  expect(edaha.model.requests).toHaveLength(3);
});

test('a search that the API pauses is continued', async () => {
  edaha.script({ 'edaha:search': inOrder(reply(found.slice(0, 2), { stop: 'pause_turn' }), 'Owls hoot.') });
  expect((await edaha.run('fixed', { prompt: 'owls' })).report).toBe('Owls hoot. Owls\n');
  expect(edaha.model.requests[1].body.messages.at(-1).role).toBe('assistant');
});

test('a model is shown all of the findings and sources', async () => {
  const sources = numbers(10).items.map((at) => ({
    title: `Page ${at}`,
    url: `https://example.com/${'x'.repeat(90)}${at}`,
  }));
  edaha.script({
    scout: turns(ask, 'Owls.'),
    'edaha:search': [search('owls', sources), `${'Owls hoot. '.repeat(600)}The end.`],
  });
  await edaha.run('scout');
  const [{ text }] = edaha.model.requestsOf('scout')[1].results;
  expect([text.includes('The end.'), text.includes(sources[9].url)]).toEqual([true, true]);
});

test('searches count as fetches', async () => {
  edaha.script({ scout: turns([ask, call('WebSearch', { query: 'larks' })], 'Birds.'), 'edaha:search': found });
  const { id, run } = await edaha.run('scout', { limits: { fetches: 1 } });
  expect(run).toMatchObject({ status: 'partial', usage: { searches: 1 }, resume: { limits: { fetches: 4 } } });
  await edaha.post(`/runs/${id}/resume`, run.resume);
  expect((await edaha.wait(id)).run).toMatchObject({ status: 'done', usage: { searches: 2 } });
});

test.each([
  [5, 'done'],
  [2, 'partial'],
])('30 searches that read 300,000 tokens each keep to a budget of $%i', async (budget, status) => {
  const small = (content) => reply(content, { usage: { input_tokens: 100, output_tokens: 20 } });
  edaha.script({
    scout: turns(small(ask), small('Owls.')),
    'edaha:search': reply(found, { usage: { input_tokens: 300_000 } }),
  });
  const { run } = await edaha.run('fan', { input: numbers(30), limits: { budget } });
  expect(run.status).toBe(status);
  expect(run.usage.usd).toBeLessThanOrEqual(budget);
});

test('a search that fails is missing, until one succeeds', async () => {
  const [use, result] = search('owls', []).blocks;
  const broken = raw(use, { ...result, content: { type: 'web_search_tool_result_error', error_code: 'unavailable' } });
  edaha.script({ scout: turns(ask, 'From memory.'), 'edaha:search': broken });
  expect((await edaha.run('scout')).run).toMatchObject({
    status: 'partial',
    reason: expect.stringContaining('unavailable'),
  });

  edaha.script({
    scout: turns(ask, call('WebSearch', { query: 'larks' }), 'Found.'),
    'edaha:search': inOrder(httpError(400), found),
  });
  expect((await edaha.run('scout')).run.status).toBe('done');
});

test('a tool that is missing here shows in the prompt and the receipt', async () => {
  edaha.script({ scout: 'Ok' });
  const { run } = await edaha.run('scout', { prompt: 'Owls' });

  expect(edaha.model.requests[0].system).toContain('missing here: NotebookEdit');
  expect(run.nodes[0].receipt.notes).toEqual(['missing tools: NotebookEdit']);
});

test('of two searches in one reply, one that succeeds is enough, and the receipt has the other', async () => {
  const searcher = ({ prompt }) => (prompt === 'larks' ? httpError(400) : found);
  edaha.script({ scout: turns([ask, call('WebSearch', { query: 'larks' })], 'Found.'), 'edaha:search': searcher });
  const { run } = await edaha.run('scout');
  expect([run.status, run.nodes[0].receipt.notes.at(-1)]).toEqual(['done', expect.stringContaining('(larks) failed')]);
});

test('a reply with no search in it is no finding', async () => {
  edaha.script({ 'edaha:search': 'I cannot search for that.' });
  expect((await edaha.run('fixed', { prompt: 'owls' })).run).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('No search was made'),
  });
});
