import { expect, test } from 'vitest';
import { httpError, rss, useEdaha } from '../support/index.js';

const FEED = 'https://example.com/rss';
const leaf = (prompt, more) => ({ Agent: { subagent_type: 'leaf', prompt, ...more } });

const edaha = useEdaha({
  agents: {
    leaf: { tools: [] },
    ordered: { steps: [[leaf('a', { as: 'a' }), leaf('b')], leaf('c', { as: 'c' })], body: '{{ a }} {{ r2 }} {{ c }}' },
    choosy: {
      input: { early: { type: 'boolean', default: false }, extra: { type: 'boolean', default: false } },
      steps: [
        { Return: { template: 'Early' }, when: 'input.early' },
        { ...leaf('x', { as: 'extra' }), when: 'input.extra' },
      ],
      body: '{% if extra %}{{ extra }}{% else %}Nothing extra{% endif %}',
    },
    refining: {
      steps: [
        leaf('a', { as: 'x' }),
        { ...leaf('b', { as: 'x' }), when: 'false' },
        { ...leaf('c', { as: 'x' }), optional: true },
      ],
      body: '{{ x }}',
    },
    strict: { steps: [leaf('a'), leaf('b')], body: 'Both' },
    lax: { steps: [{ ...leaf('a', { as: 'a' }), optional: true }, leaf('b', { as: 'b' })], body: '[{{ a }}] {{ b }}' },
    searcher: {
      input: { words: { type: 'array' }, count: { type: 'integer', default: 2 } },
      steps: [
        { WebFetch: { each: 'input.words', url: 'https://example.com/search?q={{ item }}', as: 'found' } },
        { Select: { from: 'found', limit: '{{ input.count }}', as: 'top' } },
      ],
      body: '{{ top | map: "title" | join: ", " }}',
    },
    titles: { steps: [{ WebFetch: { url: FEED, as: 'items' } }], body: '{{ items | map: "title" | join: ", " }}' },
    typed: { output: { size: { type: 'integer' } }, steps: [leaf('a'), { Return: { value: 'r1' } }], body: '' },
    looping: { steps: [leaf('a')], body: '{% for a in (1..99999) %}{% for b in (1..99999) %}{% endfor %}{% endfor %}' },
  },
  script: { leaf: ({ prompt }) => prompt.toUpperCase() },
});

test('a nested list runs together, and the next step after it', async () => {
  const both = Promise.withResolvers();
  edaha.script({
    leaf: async ({ prompt }) => {
      if (edaha.model.requests.length === 2) both.resolve();
      await both.promise;
      return prompt.toUpperCase();
    },
  });
  const { report, run } = await edaha.run('ordered');
  expect(report).toBe('A B C\n');
  const [root, a, b, c] = run.nodes;
  expect(c.startedAt).toBeGreaterThanOrEqual(Math.max(a.endedAt, b.endedAt));
  expect(root).toMatchObject({ model: null, usage: { calls: 0 } });
});

test.each([
  [{}, 'Nothing extra\n'],
  [{ extra: true }, 'X\n'],
  [{ early: true, extra: true }, 'Early\n'],
])('when skips a step: %j', async (input, report) => {
  expect((await edaha.run('choosy', { input })).report).toBe(report);
});

test('a failed step fails its node, and no later step runs', async () => {
  edaha.script({ leaf: httpError(400, { message: 'no good' }) });
  const { run } = await edaha.run('strict');
  expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining('no good'), nodeCount: 2 });
});

test('a failed optional step leaves its name empty and the run partial', async () => {
  edaha.script({ leaf: ({ prompt }) => (prompt === 'a' ? httpError(400) : 'B') });
  const { run, report } = await edaha.run('lax');
  expect(run.status).toBe('partial');
  expect(report).toMatch(/^\[\] B\n[^]*leaf \(a\) failed/);
});

test('a step that is skipped, or fails and is optional, leaves an earlier result of its name in place', async () => {
  edaha.script({ leaf: ({ prompt }) => (prompt === 'a' ? 'A' : httpError(400)) });
  expect((await edaha.run('refining')).report).toMatch(/^A\n/);
});

test('a value stays one component of a URL, and keeps its type in an argument', async () => {
  edaha.web({ '*': (request) => rss([{ title: new URL(request.url).searchParams.get('q') }]) });
  const { report } = await edaha.run('searcher', { input: { words: ['a&b=c', '日本', 'third'] } });
  expect(report).toBe('a&b=c, 日本\n');
  expect(edaha.model.requests).toEqual([]);
});

test("a feed that is down gives its last good copy, with the copy's age in the report", async () => {
  edaha.web({ [FEED]: 404 });
  expect((await edaha.run('titles')).run.status).toBe('failed');
  edaha.web({ [FEED]: rss([{ title: 'Kept' }]) });
  expect((await edaha.run('titles')).run.status).toBe('done');
  edaha.web({ [FEED]: '<html><body>Back soon</body></html>' });
  const { run, report } = await edaha.run('titles');
  expect(run.status).toBe('partial');
  expect(report).toMatch(/^Kept\n[^]*example\.com\/rss.*last good copy, 1 minute old/);
});

test('output is checked for steps too', async () => {
  expect((await edaha.run('typed')).run).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('not accepted'),
  });
});

test('a template that loops fails its node', async () => {
  expect((await edaha.run('looping')).run).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('template failed'),
  });
});
