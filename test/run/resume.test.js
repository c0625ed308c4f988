import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { call, httpError, inOrder, reply, rss, stall, turns, useEdaha } from '../support/index.js';
import { fan, numbers } from './fan.js';

const start = (subagent_type, prompt, as) => call('Agent', { subagent_type, prompt, as });

const edaha = useEdaha({
  agents: {
    fan: fan('leaf'),
    leaf: { tools: [] },
    lead: { tools: 'Agent, WebFetch' },
    desk: { tools: 'Agent' },
    author: { tools: 'Write' },
    editor: { tools: 'Glob' },
    book: {
      input: { items: { type: 'array' } },
      steps: [
        { Agent: { subagent_type: 'author', each: 'input.items', prompt: '{{ item }}' } },
        [
          { Agent: { subagent_type: 'desk', prompt: 'bind', as: 'bound' } },
          { Agent: { subagent_type: 'author', prompt: 'cover' } },
        ],
      ],
      body: '{{ bound }}',
    },
    'picky-fan': fan('picky'),
    picky: { tools: [], model: 'haiku', body: 'You refuse things.' },
    digest: {
      input: { feeds: { type: 'array' } },
      steps: [
        { WebFetch: { each: 'input.feeds', url: 'https://example.com/{{ item }}', as: 'items' } },
        { Agent: { subagent_type: 'leaf', each: 'items', prompt: '{{ item.title }}', as: 'read' } },
      ],
      body: '{{ read | map: "answer" | join: " " }}',
    },
  },
});

const echo = ({ prompt }) => `${prompt}ok`;
const except = (prompts, trouble) => (request) => (prompts.includes(request.prompt) ? trouble : echo(request));
const feed = (...titles) => rss(titles.map((title) => ({ title })));

/** Also gives the calls that the resumed run made, as `agent prompt turn`. */
async function resume(id, limits) {
  const before = edaha.model.requests.length;
  await edaha.post(`/runs/${id}/resume`, { limits });
  const ended = await edaha.wait(id);
  const calls = edaha.model.requests.slice(before).map(({ agent, prompt, turn }) => `${agent} ${prompt} ${turn}`);
  return { status: ended.run.status, report: ended.report, calls: calls.toSorted() };
}

const tree = {
  lead: turns([start('desk', 'a', 'a'), start('desk', 'b', 'b')], call('Return', { template: '{{ a }} {{ b }}' })),
  desk: ({ prompt, turn }) =>
    turn > 1
      ? 'Part is missing'
      : [
          start('leaf', `${prompt}1`, 'x'),
          start('leaf', `${prompt}2`, 'y'),
          call('Return', { template: '{{ x }} {{ y }}' }),
        ],
};
const WHOLE = 'a1ok a2ok b1ok b2ok\n';

test('partial steps redo only the child that failed', async () => {
  edaha.script({ leaf: except(['2'], httpError(400)) });
  const { id, run } = await edaha.run('fan', { input: numbers(3) });
  expect(run.status).toBe('partial');
  edaha.script({ leaf: echo });
  expect(await resume(id)).toEqual({ status: 'done', report: '1ok 2ok 3ok\n', calls: ['leaf 2 1'] });
});

test('a partial tree redoes the failed leaf, and only the replies that followed from its failure', async () => {
  edaha.script({ ...tree, leaf: except(['b2'], httpError(400)) });
  const { id, run } = await edaha.run('lead', { prompt: 'go' });
  expect(run.status).toBe('partial');
  edaha.script({ ...tree, leaf: echo });
  expect(await resume(id)).toEqual({ status: 'done', report: WHOLE, calls: ['lead go 2', 'leaf b2 1'] });
});

test('a root that failed keeps its children and its turns', async () => {
  edaha.script({ ...tree, lead: inOrder(tree.lead, httpError(400), tree.lead), leaf: echo });
  const { id, run, report } = await edaha.run('lead', { prompt: 'go' });
  expect(run.status).toBe('failed');
  expect(report).toMatch(/Finished work.*a1ok a2ok.*b1ok b2ok/s);
  expect(await resume(id)).toEqual({ status: 'done', report: WHOLE, calls: ['lead go 2'] });
});

test('cancel stops the whole tree and hangs up within 5 s, and a resume finishes it', async () => {
  // One call is in mid-stream, and one still awaits its headers.
  const stuck = { a2: stall, b1: ({ closed }) => closed.then(() => 'Too late') };
  edaha.script({ ...tree, leaf: (request) => (stuck[request.prompt] ?? echo)(request) });
  const id = await edaha.start('lead', { prompt: 'go' });
  await vi.waitUntil(async () => (await edaha.get(`/runs/${id}`)).usageByAgent.leaf?.calls === 2, { timeout: 20_000 });
  await vi.waitUntil(() => edaha.model.requestsOf('leaf').length === 4, { timeout: 20_000 });
  expect((await edaha.request('POST', `/runs/${id}/resume`, {})).status).toBe(409);

  const stopped = Promise.all([edaha.post(`/runs/${id}/cancel`), ...edaha.model.requests.map(({ closed }) => closed)]);
  expect(await Promise.race([stopped.then(([run]) => run.status), sleep(5000, 'too slow')])).toBe('cancelled');
  const { run, report } = await edaha.wait(id);
  expect(edaha.model.requests.filter(({ hungUp }) => hungUp)).toHaveLength(2);
  expect(run.nodes.map(({ status }) => status).toSorted()).toEqual([...Array(5).fill('cancelled'), 'done', 'done']);
  expect(run.usage.calls).toBe(7);
  expect(report).toMatch(/cancelled.*a1ok/s);

  edaha.script({ ...tree, leaf: echo });
  expect(await resume(id)).toEqual({ status: 'done', report: WHOLE, calls: ['lead go 2', 'leaf a2 1', 'leaf b1 1'] });
  expect((await edaha.request('POST', `/runs/${id}/resume`, {})).status).toBe(409);
  expect(await edaha.post(`/runs/${id}/cancel`)).toMatchObject({ status: 'done' });
});

test('a limit on nodes holds until it is raised', async () => {
  edaha.script({ leaf: echo });
  const { id, run } = await edaha.run('fan', { input: numbers(3), limits: { nodes: 3 } });
  expect(run.resume).toEqual({ limits: { nodes: 8 } });
  await expect(resume(id)).rejects.toThrow(/409.*would end the same way.*nodes 8/);
  expect(await resume(id, { nodes: 4 })).toEqual({ status: 'done', report: '1ok 2ok 3ok\n', calls: ['leaf 3 1'] });
});

test('a budget covers all rounds, and can be raised', async () => {
  edaha.script({ leaf: (request) => reply(echo(request), { usage: { output_tokens: request.body.max_tokens } }) });
  const { id, run } = await edaha.run('fan', { input: numbers(3), limits: { budget: 0.1 } });
  expect(run.resume).toEqual({ limits: { budget: 0.2 } });
  await expect(resume(id)).rejects.toThrow(/409.*would end the same way.*budget 0.2/);
  expect(await resume(id, { budget: 1 })).toEqual({ status: 'done', report: '1ok 2ok 3ok\n', calls: ['leaf 3 1'] });
});

test('a higher depth lets steps go further', async () => {
  edaha.script({ leaf: echo });
  const { id } = await edaha.run('fan', { input: numbers(1), limits: { depth: 1 } });
  expect(await resume(id, { depth: 2 })).toEqual({ status: 'done', report: '1ok\n', calls: ['leaf 1 1'] });
});

test('when a feed is back, steps pay only for the items that are new, wherever the old ones now stand', async () => {
  edaha.script({ leaf: echo });
  edaha.web({ 'https://example.com/down': 404, 'https://example.com/up': feed('b', 'c') });
  const { id, run } = await edaha.run('digest', { input: { feeds: ['down', 'up'] } });
  expect(run.status).toBe('partial');
  edaha.web({ 'https://example.com/down': feed('a'), 'https://example.com/up': feed('d', 'b') });
  expect(await resume(id)).toEqual({ status: 'done', report: 'aok dok bok\n', calls: ['leaf a 1', 'leaf d 1'] });
});

test('when a feed is back, a model never sees that it was down', async () => {
  const chain = [
    call('WebFetch', { url: 'https://example.com/late', as: 'items' }),
    call('Agent', { subagent_type: 'leaf', each: 'items', prompt: '{{ item.title }}', as: 'read' }),
    call('Return', { template: '{{ read | map: "answer" | join: " " }}' }),
  ];
  edaha.script({ lead: turns(chain, 'The feed is down'), leaf: echo });
  edaha.web({ '*': 404 });
  const { id, run } = await edaha.run('lead', { prompt: 'Read https://example.com/late' });
  expect(run.status).toBe('partial');
  edaha.web({ '*': feed('a', 'b') });
  expect(await resume(id)).toEqual({ status: 'done', report: 'aok bok\n', calls: ['leaf a 1', 'leaf b 1'] });
});

test('a later child that read the files is redone once they are mended, and one that did not is kept', async () => {
  const author = turns(({ prompt }) => call('Write', { file_path: `${prompt}.md`, content: 'Text' }), 'Written');
  const script = {
    desk: turns([start('editor', 'list', 'list'), call('Return', { value: 'list' })]),
    editor: turns(
      call('Glob', { pattern: '?.md' }),
      ({ results }) => `${results[0].text.match(/\d\.md/g).length} chapters`,
    ),
  };
  edaha.script({ ...script, author: (request) => (request.prompt === '2' ? httpError(400) : author(request)) });
  const { id, report } = await edaha.run('book', { input: numbers(2) });
  expect(report).toMatch(/^1 chapters/);
  expect(await resume(id)).toMatchObject({ status: 'partial', calls: ['author 2 1'] });
  edaha.script({ ...script, author });
  expect(await resume(id)).toEqual({
    status: 'done',
    report: '2 chapters\n',
    calls: ['author 2 1', 'author 2 2', 'editor list 2'],
  });
});

test('a root whose task is kept in R2 is taken back too', async () => {
  edaha.script({ leaf: httpError(400) });
  const { id, run } = await edaha.run('fan', { prompt: 'long '.repeat(150_000), input: numbers(1) });
  expect(run.status).toBe('failed');
  edaha.script({ leaf: echo });
  expect(await resume(id)).toEqual({ status: 'done', report: '1ok\n', calls: ['leaf 1 1'] });
});

test('a child that failed takes the prompt and the model of its mended file', async () => {
  edaha.script({ picky: except(['2'], reply('No', { stop: 'refusal' })) });
  const { id } = await edaha.run('picky-fan', { input: numbers(2) });
  await edaha.restart({ agents: { picky: { tools: [], model: 'opus', body: 'You help.' } } });
  edaha.script({ picky: echo });
  expect(await resume(id)).toEqual({ status: 'done', report: '1ok 2ok\n', calls: ['picky 2 1'] });
  expect(edaha.model.requests.at(-1)).toMatchObject({ model: 'claude-opus-5-6', system: 'You help.' });
});

test('steps take their mended file, and keep what came before the first change', async () => {
  const file = (url, body) => ({
    steps: [
      { WebFetch: { url: 'https://example.com/first', as: 'first' } },
      { Agent: { subagent_type: 'leaf', prompt: 'a', as: 'a' } },
      { WebFetch: { url, as: 'last' } },
    ],
    body,
  });
  const mend = (...parts) => edaha.restart({ agents: { mended: file(...parts) } });
  edaha.script({ leaf: echo });
  edaha.web({ 'https://example.com/typo': 404, '*': ({ url }) => [new URL(url).pathname.length] });
  await mend('https://example.com/typo', '{{ a }}');
  const { id, run } = await edaha.run('mended');
  expect(run.status).toBe('failed');
  await mend('https://example.com/one', '{% for n in (1..99999999) %}{{ a }}{% endfor %}');
  expect(await resume(id)).toMatchObject({ status: 'failed', calls: [] });
  await mend('https://example.com/three', '{{ a }} {{ last[0] }}');
  expect(await resume(id)).toEqual({ status: 'done', report: 'aok 6\n', calls: [] });
  expect(edaha.fetched.map((url) => new URL(url).pathname)).toEqual(['/first', '/typo', '/one', '/three']);
});
