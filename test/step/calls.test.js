// How the calls of one reply run: by name, together, and in the background.
import { describe, expect, test, vi } from 'vitest';
import { call, httpError, inOrder, rss, turns, useEdaha } from '../support/index.js';

const FEED = 'https://example.com/rss';
const TITLES = ['One', 'Two', 'Three'];

const edaha = useEdaha({
  agents: {
    lead: { tools: 'Agent(leaf, judge, reader), WebFetch' },
    leaf: { tools: [] },
    judge: { tools: [], input: { title: { type: 'string' }, strict: { type: 'boolean', default: false } } },
    reader: { tools: 'WebFetch' },
    outsider: { tools: [] },
    unlisted: {},
  },
  web: { [FEED]: rss(TITLES.map((title) => ({ title, link: `https://example.com/${title}` }))) },
});

const leaf = (prompt, more) => call('Agent', { subagent_type: 'leaf', prompt, ...more });
const fetchItems = call('WebFetch', { url: FEED, as: 'items' });
const resultsAt = (turn) => edaha.model.requestsOf('lead')[turn].results;

test('a whole chain runs from one reply, and the data never passes through the model', async () => {
  edaha.script({
    lead: turns([
      call('Return', { template: '{% for a in judged %}{{ a.title }}={{ a.long }} {% endfor %}' }),
      fetchItems,
      call('Select', { from: 'items', sort: '-title', limit: 2, as: 'top' }),
      call('Agent', { subagent_type: 'judge', each: 'top', as: 'judged' }),
    ]),
    judge: ({ prompt }) => `\`\`\`json\n{"long": ${prompt.includes('Three')}}\n\`\`\``,
  });
  const { report, run } = await edaha.run('lead');
  expect(report).toBe('Two=false Three=true\n');
  expect(run.usage.calls).toBe(3);
  expect(edaha.model.requestsOf('judge').map(({ prompt }) => prompt)).toContain('title: Two\nstrict: false');
});

test('results come back in call order, whatever order the children finish in', async () => {
  const second = Promise.withResolvers();
  edaha.script({
    lead: turns([leaf('first'), leaf('second')], 'ok'),
    leaf: async ({ prompt, closed }) => {
      if (prompt === 'first') await second.promise;
      else void closed.then(second.resolve);
      return prompt;
    },
  });
  await edaha.run('lead');
  expect(resultsAt(1).map(({ text }) => text.split('\n')[1])).toEqual(['first', 'second']);
});

test('a call starts once the names it uses are there, without waiting for the others', async () => {
  const followed = Promise.withResolvers();
  edaha.script({
    lead: turns([leaf('slow'), leaf('quick', { as: 'quick' }), leaf('after {{ quick }}')], 'ok'),
    leaf: async ({ prompt }) => {
      if (prompt === 'slow') await followed.promise;
      if (prompt === 'after QUICK') followed.resolve();
      return prompt.toUpperCase();
    },
  });
  expect((await edaha.run('lead')).run.status).toBe('done');
});

test('a failure holds back Return and what uses its name, and a later success mends it', async () => {
  edaha.script({
    lead: turns(
      [leaf('work', { as: 'a' }), leaf('use {{ a }}'), call('Return', { value: 'a' })],
      [leaf('work', { as: 'a' }), call('Return', { value: 'a' })],
    ),
    leaf: inOrder(httpError(400), 'second time'),
  });
  const { run, report } = await edaha.run('lead');
  expect(resultsAt(1).map(({ isError }) => isError)).toEqual([true, true, true]);
  expect(resultsAt(1)[2].text).toContain('Held back, because a (Agent) failed');
  expect(run.status).toBe('done');
  expect(report).toBe('second time\n');
});

test('one success does not mend the failure of another task with the same label', async () => {
  edaha.script({
    lead: turns(
      [leaf('one', { description: 'work' }), leaf('two', { description: 'work' })],
      leaf('two', { description: 'work' }),
      'ok',
    ),
    leaf: ({ prompt }) => (prompt === 'one' ? httpError(400) : 'fine'),
  });
  expect((await edaha.run('lead')).run.status).toBe('partial');
});

test.each([
  ['the same task', 'one', { description: 'work, again' }, 'done'],
  ['a call that names it', 'one, again', { replaces: 'r1' }, 'done'],
  ['no other call, whatever its label', 'two', { description: 'work' }, 'partial'],
  ['no other call, whatever its name', 'two', { as: 'r1' }, 'partial'],
])('a failed child is made good by %s', async (_, prompt, more, status) => {
  edaha.script({
    lead: turns(leaf('one', { description: 'work' }), leaf(prompt, more), 'ok'),
    leaf: inOrder(httpError(400), 'fine'),
  });
  expect((await edaha.run('lead')).run.status).toBe(status);
});

test.each([
  ['an unknown tool', call('Bash', { command: 'ls' }), /no tool named Bash/],
  ['a bad argument', call('Select', { from: 'items', limit: 'five' }), /limit: .*expected number/],
  ['an unknown name', call('Select', { from: 'itmes' }), /itmes/],
  ['a reserved name', call('Select', { from: 'items', as: 'input' }), /cannot name a result/],
  ['an agent out of reach', call('Agent', { subagent_type: 'outsider', prompt: 'x' }), /cannot start "outsider"/],
  ['an unknown model', leaf('x', { model: 'gpt' }), /Unknown model "gpt"/],
  ['a missing input', call('Agent', { subagent_type: 'judge', prompt: 'x' }), /title/, 'partial'],
  ['each over no list', leaf('x', { each: 'items.0' }), /each takes a list/],
  [
    'a template that loops',
    call('Return', { template: '{% for a in (1..999999999) %}x{% endfor %}' }),
    /a million numbers/,
  ],
])('%s is an error that the model can act on', async (_, bad, message, status = 'done') => {
  edaha.script({ lead: turns(fetchItems, bad, 'ok') });
  const { run } = await edaha.run('lead');
  expect(resultsAt(2)).toMatchObject([{ isError: true, text: expect.stringMatching(message) }]);
  expect(run).toMatchObject({ status, nodeCount: 1 });
});

test("braces that name nothing stay as typed in a model's prompt, and fetched text is never a template", async () => {
  edaha.web({ [FEED]: rss([{ title: '{{ input.secret }}' }]) });
  edaha.script({ lead: turns([fetchItems, leaf('<p>{{ user.name }}</p> {{ items[0].title }}')], 'ok'), leaf: 'ok' });
  await edaha.run('lead', { input: { secret: 'hidden' } });
  expect(edaha.model.requestsOf('leaf')[0].prompt).toBe('<p>{{ user.name }}</p> {{ input.secret }}');
  expect(resultsAt(1)[1].text).toContain('Sent as typed');
});

test('a long result is previewed, and can be read on', async () => {
  const text = Array.from({ length: 5000 }, (_, line) => `Line ${line + 1} of the answer`).join('\n');
  edaha.script({ lead: turns(leaf('x'), call('Read', { file_path: 'r1', offset: 4000, limit: 1 }), 'ok'), leaf: text });
  await edaha.run('lead');
  expect(resultsAt(1)[0].text.length).toBeLessThan(8000);
  expect(resultsAt(1)[0].text).toContain('Read {file_path: "r1"');
  expect(resultsAt(2)[0].text).toContain('Line 4000 of');
});

test('what a failed child fetched outlives it, and its parent can read it', async () => {
  edaha.script({
    lead: turns(call('Agent', { subagent_type: 'reader', prompt: 'Read' }), ({ results }) => [
      call('Read', { file_path: /\w+\/items/.exec(results[0].text)[0], as: 'saved' }),
      call('Return', { template: '{{ saved | map: "title" | join: " " }}' }),
    ]),
    reader: turns(fetchItems, httpError(400)),
  });
  expect((await edaha.run('lead')).report).toMatch(/^One Two Three\n/);
  expect(edaha.fetched).toHaveLength(1);
});

describe('each', () => {
  const over = (answer) => ({
    lead: turns(
      [fetchItems, leaf('{{ item.title }}', { each: 'items', as: 'out' }), call('Return', { value: 'out' })],
      'gave up',
    ),
    leaf: answer,
  });
  const itemsIn = (report) => JSON.parse(/```json\n([^]*)\n```/.exec(report)[1]);

  test('gives the items back in order, with an answer and a receipt, or an error', async () => {
    edaha.script(over(({ prompt }) => (prompt === 'Two' ? httpError(400) : { size: prompt.length })));
    const { run, report } = await edaha.run('lead');
    expect(itemsIn(report)).toMatchObject([
      { title: 'One', size: 3, answer: { size: 3 }, receipt: expect.stringContaining('no tool calls') },
      { title: 'Two', error: expect.stringContaining('400') },
      { title: 'Three', size: 5 },
    ]);
    expect(run.status).toBe('partial');
  });

  test('fails an item whose answer would change one of its fields', async () => {
    edaha.script(over(({ prompt }) => ({ title: prompt === 'One' ? 'Uno' : prompt })));
    const { id } = await edaha.run('lead');
    const [one, two] = await edaha.get(`/runs/${id}/nodes/root/results/0.1`);
    expect(one).toMatchObject({ title: 'One', error: expect.stringMatching(/"title".*another name/) });
    expect(two.error).toBeUndefined();
  });

  test('fails only when every item does', async () => {
    edaha.script(over(httpError(400)));
    expect((await edaha.run('lead')).report).toMatch(/^gave up/);
    expect(resultsAt(1)[1]).toMatchObject({ isError: true, text: expect.stringContaining('Every leaf failed') });
  });

  test('gives a scalar as {item}, and equal items a child each', async () => {
    edaha.script({
      lead: turns([
        call('Agent', { subagent_type: 'leaf', each: 'input.words', as: 'out' }),
        call('Return', { value: 'out' }),
      ]),
      leaf: ({ prompt }) => prompt.toUpperCase(),
    });
    const { report, nodesOf } = await edaha.run('lead', { input: { words: ['a', 'a', 'b'] } });
    expect(itemsIn(report).map(({ item, answer }) => item + answer)).toEqual(['aA', 'aA', 'bB']);
    expect(nodesOf('leaf')).toHaveLength(3);
  });
});

describe('a call in the background', () => {
  const timesTold = (text) =>
    JSON.stringify(edaha.model.requestsOf('lead').at(-1).body.messages).split(text).length - 1;

  test('lets its parent go on, and holds the answer until its result has been given, once', async () => {
    const slow = Promise.withResolvers();
    edaha.script({
      lead: turns(leaf('slow', { run_in_background: true }), fetchItems, 'Too early', leaf('quick'), 'Both in'),
      leaf: ({ prompt }) => (prompt === 'slow' ? slow.promise : 'quick answer'),
    });
    const id = await edaha.start('lead');
    await vi.waitFor(() => expect(edaha.model.requestsOf('lead')).toHaveLength(3), 10_000);
    slow.resolve('slow answer');
    expect((await edaha.wait(id)).run.answer).toBe('Both in');
    expect(timesTold('slow answer')).toBe(1);
  });

  test('is awaited by a call that uses its name', async () => {
    edaha.script({
      lead: turns(leaf('first', { run_in_background: true, as: 'first' }), leaf('then {{ first }}'), 'ok'),
      leaf: ({ prompt }) => prompt.toUpperCase(),
    });
    await edaha.run('lead');
    expect(resultsAt(2)[0].text).toContain('THEN FIRST');
  });

  test('is stopped when its parent fails', async () => {
    edaha.script({
      lead: turns(leaf('slow', { run_in_background: true }), httpError(400)),
      leaf: ({ closed }) => closed.then(() => 'late'),
    });
    const { run } = await edaha.run('lead');
    expect(run.nodes.map(({ status }) => status)).toEqual(['failed', 'cancelled']);
  });
});

test('with tools omitted, WebFetch opens only URLs that the node has seen, verbatim', async () => {
  edaha.web({
    [FEED]: rss([{ title: 'One', link: 'https://example.com/One' }]),
    'https://example.com/One': 'Page one',
  });
  const fetch = (url) => call('WebFetch', { url });
  edaha.script({
    unlisted: turns(
      fetch(FEED),
      [fetch('https://example.com/One'), fetch('https://example.com/One?leak=secret')],
      'ok',
    ),
  });
  await edaha.run('unlisted', { prompt: `Read ${FEED}` });
  expect(edaha.model.requests[2].results.map(({ isError }) => isError)).toEqual([false, true]);
  expect(edaha.fetched).toHaveLength(2);
});

test('an unknown name is answered with the names that are stored', async () => {
  edaha.script({ lead: turns(fetchItems, call('Select', { from: 'itmes' }), 'Over.') });
  await edaha.run('lead');
  expect(resultsAt(2)[0].text).toBe('Unknown name "itmes". Known names: prompt, input, items.');
});

test('an agent with tools is told the date, and one without is not', async () => {
  edaha.script({ lead: turns(leaf('Go'), 'Over.'), leaf: 'Done.' });
  await edaha.run('lead');
  const [lead, child] = edaha.model.requests;
  const age = Date.now() - Date.parse(/Today is (\S+) \(UTC\)/.exec(lead.system)[1]);
  expect(age / 3_600_000).toBeGreaterThanOrEqual(0);
  expect(age / 3_600_000).toBeLessThan(25);
  expect(child.system).not.toContain('Today');
});
