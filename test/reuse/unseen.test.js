import { expect, test, vi } from 'vitest';
import { call, httpError, rss, stall, turns, useEdaha } from '../support/index.js';

const list = { type: 'array', default: [] };
const select = (more) => ({ Select: { from: 'input.items', unseen: true, as: 'fresh', ...more } });
const judgeEach = (each) => ({ Agent: { subagent_type: 'judge', each, as: 'judged' } });
const titles = (name) => `{% for one in ${name} %}{{ one.title }} {% endfor %}`;
const root = (steps, body = titles('fresh')) => ({ input: { items: list }, steps, body });

const edaha = useEdaha({
  agents: {
    judge: { tools: [], input: { title: { type: 'string' } } },
    writer: { tools: [] },
    plain: root([select()]),
    asked: {
      ...root([select()]),
      input: { items: list, topic: { type: 'string', default: 'all' }, day: { type: 'string', default: '' } },
    },
    above: {
      ...root([{ Agent: { subagent_type: 'finder', input: { items: '{{ input.items }}' }, as: 'fresh' } }]),
      input: { items: list, topic: { type: 'string', default: 'all' }, day: { type: 'string', default: '' } },
    },
    twin: root([select()]),
    top: root([select({ limit: 1 })]),
    twice: root([select({ match: 'red', as: 'red' }), select({ match: 'blue' })]),
    judged: root([select(), judgeEach('fresh')]),
    written: root([select(), { Agent: { subagent_type: 'writer', prompt: '{{ fresh }}' }, optional: true }]),
    finder: root([select(), { Return: { value: 'fresh' } }]),
    relay: root([
      { Agent: { subagent_type: 'finder', input: { items: '{{ input.items }}' }, as: 'fresh' } },
      judgeEach('fresh'),
    ]),
    region: {
      input: { items: list, name: { type: 'string' } },
      steps: [select(), { Agent: { subagent_type: 'judge', each: 'fresh', prompt: 'In {{ input.name }}' } }],
      body: titles('fresh'),
    },
    world: {
      input: { regions: list },
      steps: [{ Agent: { subagent_type: 'region', each: 'input.regions', as: 'all' } }],
      body: '{% for one in all %}{{ one.name }}: {{ one.answer | strip }}; {% endfor %}',
    },
    feeds: {
      input: { urls: list },
      steps: [{ WebFetch: { each: 'input.urls', url: '{{ item }}', as: 'items' } }, select({ from: 'items' })],
      body: titles('fresh'),
    },
    editor: { tools: 'Agent(judge)', input: { items: list } },
  },
  script: 'Fine',
});

const post = (title) => ({ title, link: `https://example.com/${title}` });
const posts = (names) => names.split(' ').map(post);
const firstLine = ({ report }) => report.split('\n')[0].trim();
const shown = async (agent, items, options) => firstLine(await edaha.run(agent, { input: { items }, ...options }));
const failing = (...words) =>
  edaha.script(({ prompt }) => (words.every((word) => prompt.includes(word)) ? httpError(400) : 'Fine'));

test('an item shows once for each root', async () => {
  expect(await shown('plain', posts('a b'))).toBe('a b');
  expect(await shown('plain', posts('c a b'))).toBe('c');
  expect(await shown('plain', posts('c a b'))).toBe('');
  expect(await shown('twin', posts('c a b'))).toBe('c a b');
});

const google = (id, published) => ({
  title: 'G',
  source: 'S',
  link: `https://news.google.com/rss/articles/${id}`,
  published,
});
const order = (id) => ({ id, item: 'Coffee', title: String(id) });
const home = (title) => ({ title, link: 'https://example.com/home' });

test.each([
  [
    'an edit or a tracking parameter',
    [post('d')],
    [{ title: 'D', id: 7, link: 'http://example.com/d?utm_source=x' }],
    '',
  ],
  ['another link under an old title', [post('e')], [{ title: 'e', link: 'https://example.com/e?page=2' }], 'e'],
  ['no link', [{ title: 'f', description: 'old' }], [{ title: 'f', description: 'new' }, { title: 'g' }], 'g'],
  ['no link and a new date', [{ title: 'h', published: '1' }], [{ title: 'h', published: '2' }], 'h'],
  [
    'an id',
    [{ id: 1, title: 'i' }],
    [
      { id: 1, title: 'j' },
      { id: 2, title: 'i' },
    ],
    'i',
  ],
  ['one `item` and several ids', [order(11)], [order(11), order(12), order(13)], '12 13'],
  ['one link for a whole feed', [home('k')], [home('l'), home('k')], 'l'],
  ['a new opaque link', [google('A', '2027-01-01T05')], [google('B', '2027-01-01T06')], ''],
  ['an opaque link and a headline that recurs', [google('C', '2027-01-02')], [google('D', '2027-01-03')], 'G'],
])('what is new, given %s', async (_name, first, second, expected) => {
  expect(await shown('plain', first)).not.toBe('');
  expect(await shown('plain', second)).toBe(expected);
});

test.each(['asked', 'above'])('in %s, runs on different subjects remember apart', async (agent) => {
  const given = [{ topic: 'tea' }, { topic: 'coffee' }, {}, { topic: 'all' }, { topic: 'tea', day: '2027-01-05' }];
  const reports = [];
  for (const input of given)
    reports.push(firstLine(await edaha.run(agent, { input: { ...input, items: posts('a') } })));

  expect(reports).toEqual(['a', 'a', 'a', '', '']);
});

test('what `limit` cuts has reached the Select', async () => {
  expect([await shown('top', posts('a b')), await shown('top', posts('a b'))]).toEqual(['a', '']);
});

test('two Selects in one agent remember apart', async () => {
  await shown('twice', [{ ...post('a'), description: 'red' }]);
  expect(await shown('twice', [{ ...post('a'), description: 'red and blue' }])).toBe('a');
});

test.each(['judged', 'relay'])('in %s, an item whose child failed comes back', async (agent) => {
  failing('title: bad');
  expect(await shown(agent, posts('good bad'))).toBe('good bad');
  edaha.script('Fine');
  expect([await shown(agent, posts('good bad')), await shown(agent, posts('good bad'))]).toEqual(['bad', '']);
});

test('so does an item whose child a limit refused', async () => {
  await shown('judged', posts('in out'), { limits: { nodes: 2 } });
  expect(await shown('judged', posts('in out'))).toBe('out');
});

test('so do all the items of one child that was given the list', async () => {
  failing();
  await shown('written', posts('a b'));
  edaha.script('Fine');
  expect([await shown('written', posts('a b')), await shown('written', posts('a b'))]).toEqual(['a b', '']);
});

test('a run that fails, is cancelled, meets its budget or is a trial marks nothing', async () => {
  const input = { items: posts('kept') };
  failing();
  expect((await edaha.run('judged', { input })).run.status).toBe('failed');
  edaha.script(() => stall());
  const id = await edaha.start('judged', { input });
  await vi.waitFor(() => expect(edaha.model.requests).toHaveLength(2), 10_000);
  await edaha.post(`/runs/${id}/cancel`);
  edaha.script('Fine');
  expect((await edaha.run('judged', { input, limits: { budget: 0.000001 } })).run.status).toBe('partial');

  expect(await shown('judged', input.items, { trial: true })).toBe('kept');
  expect(await shown('judged', input.items)).toBe('kept');
});

/** Starts `judged`, and holds its judges until `release` is given their reply. */
async function held(names, go = () => edaha.start('judged', { input: { items: posts(names) } })) {
  const gate = Promise.withResolvers();
  let waiting = 0;
  edaha.script(({ prompt }) => {
    if (!names.split(' ').some((name) => prompt.includes(`title: ${name}`))) return 'Fine';
    waiting++;
    return gate.promise.then((reply) => reply(prompt));
  });
  const id = await go();
  await vi.waitFor(() => expect(waiting).toBe(names.split(' ').length), 10_000);
  return { id, release: gate.resolve };
}

test('of two runs that overlap, one reports an item', async () => {
  const { id, release } = await held('early');
  expect(await shown('judged', posts('early late'))).toBe('late');
  release(() => 'Fine');
  expect(firstLine(await edaha.wait(id))).toBe('early');
  expect(await shown('judged', posts('early late'))).toBe('');
});

test('so does one of several that start together', async () => {
  const reports = await Promise.all(Array.from({ length: 4 }, () => shown('judged', posts('r1 r2 r3'))));
  expect(reports.filter(Boolean)).toEqual(['r1 r2 r3']);
});

test.each([
  ['fails', 'f1 f2', ({ release }) => release(() => httpError(400))],
  ['loses its child', 'l1', ({ release }) => release((prompt) => (prompt.includes('l1') ? httpError(400) : 'Fine'))],
  ['is cancelled', 'c1 c2', ({ id }) => edaha.post(`/runs/${id}/cancel`)],
  ['is deleted', 'd1 d2', ({ id }) => edaha.post(`/runs/${id}/cancel`)],
])('when the run that took an item %s, a later run has it', async (ending, back, end) => {
  const names = `${back[0]}1 ${back[0]}2`;
  const first = await held(names);
  expect(await shown('judged', posts(names))).toBe('');
  await end(first);
  await edaha.wait(first.id);
  if (ending === 'is deleted') expect((await edaha.request('DELETE', `/runs/${first.id}`)).ok).toBe(true);
  edaha.script('Fine');
  expect([await shown('judged', posts(names)), await shown('judged', posts(names))]).toEqual([back, '']);
});

test('a resumed run has its items back, through a restart too', async () => {
  failing();
  const { id } = await edaha.run('judged', { input: { items: posts('again') } });
  const { release } = await held('again', () => edaha.post(`/runs/${id}/resume`));
  await edaha.restart();
  expect(await shown('judged', posts('again'))).toBe('');
  release(() => 'Fine');
  expect(firstLine(await edaha.wait(id))).toBe('again');
});

test('a trial does not depend on earlier runs', async () => {
  await shown('plain', posts('tried'));
  expect(await shown('plain', posts('tried'), { trial: true })).toBe('tried');
});

test('regions remember apart, in any order, and a failure in one does not repeat an item in another', async () => {
  const world = async (regions) => {
    const input = { regions: Object.entries(regions).map(([name, items]) => ({ name, items: posts(items) })) };
    return firstLine(await edaha.run('world', { input }));
  };
  failing('In north', 'title: both');
  expect(await world({ north: 'n both', south: 's both' })).toBe('north: n both; south: s both;');
  edaha.script('Fine');
  expect(await world({ south: 's n both', north: 'n s both' })).toBe('south: n; north: s both;');
});

test('a resumed run keeps the items that it had itself marked', async () => {
  const urls = ['https://example.com/up.xml', 'https://example.com/down.xml'];
  edaha.web({ [urls[0]]: rss(posts('a')), [urls[1]]: 404 });
  const partial = await edaha.run('feeds', { input: { urls } });
  expect(partial.run.status).toBe('partial');

  edaha.web({ [urls[0]]: rss(posts('a')), [urls[1]]: rss(posts('b')) });
  await edaha.post(`/runs/${partial.id}/resume`);
  expect(firstLine(await edaha.wait(partial.id))).toBe('a b');
  expect((await edaha.run('feeds', { input: { urls } })).report).toBe('');
});

test("a model's Select remembers under any name, and a child that it repeats with success counts", async () => {
  const editor = (as) => {
    const judge = call('Agent', { subagent_type: 'judge', each: as });
    return turns(
      [call('Select', { from: 'input.items', unseen: true, as }), judge],
      judge,
      call('Return', { template: `: ${titles(as)}` }),
    );
  };
  edaha.script({
    editor: editor('one'),
    judge: () => (edaha.model.requestsOf('judge').length > 1 ? 'Fine' : httpError(400)),
  });
  expect(await shown('editor', posts('a'))).toBe(': a');
  edaha.script({ editor: editor('other'), judge: 'Fine' });
  expect(await shown('editor', posts('a b'))).toBe(': b');
});

test('past its bound, the memory loses what was seen longest ago', async () => {
  const namespace = await edaha.local().miniflare.getDurableObjectNamespace('SEEN');
  const seen = namespace.get(namespace.idFromName('bounded'));
  const [old, current] = [
    ['select', 'old'],
    ['select', 'current'],
  ];
  await seen.mark([old, current], 'first', 0);
  await seen.mark([current, ['select', ...Array.from({ length: 199_999 }, (_, at) => `${at}`)]], 'second', Date.now());
  expect([...(await seen.claim([old, current], 'third', [], Date.now())).granted]).toEqual([true, false]);
});

test('a rehearsal marks nothing', async () => {
  await edaha.restart({ vars: { EDAHA_REHEARSAL: '1' } });
  const input = { items: posts('rehearsed') };
  await edaha.run('plain', { input });
  expect((await edaha.run('plain', { input })).report).toMatch(/^rehearsed$/m);
});
