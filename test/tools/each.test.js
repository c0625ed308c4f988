import { expect, test } from 'vitest';
import { httpError, rss, useEdaha } from '../support/index.js';

const list = { type: 'array' };
const rate = (each, as) => ({ Agent: { subagent_type: 'rater', each, prompt: 'Rate.', as } });
const fetchEach = { WebFetch: { each: 'input.urls', url: '{{ item }}', as: 'items' } };

const edaha = useEdaha({
  agents: {
    once: { input: { list }, steps: [rate('input.list', 'rows'), { Return: { value: 'rows' } }] },
    twice: {
      input: { list },
      steps: [rate('input.list', 'first'), rate('first', 'rows'), { Return: { value: 'rows' } }],
    },
    rater: { tools: [] },
    tags: {
      input: { list },
      steps: [
        { Agent: { subagent_type: 'tagger', each: 'input.list', as: 'rows' } },
        { Return: { value: 'rows.*.tags' } },
      ],
    },
    tagger: { tools: [], output: { tags: { ...list, items: { type: 'string' }, default: ['none'] } } },
    first: { input: { urls: list }, steps: [fetchEach], body: '{{ items.first }}' },
    reader: { input: { urls: list }, steps: [fetchEach], body: '{{ items.size }} items' },
  },
});

async function rowsOf(agent, list) {
  const { report } = await edaha.run(agent, { input: { list } });
  return JSON.parse(/```json\n(.*)\n```/s.exec(report)[1]);
}

test('a child whose prompt does not use its item gets it all the same', async () => {
  edaha.script({ rater: ({ prompt }) => prompt });
  expect((await rowsOf('once', ['tea', 'rye'])).map(({ answer }) => answer)).toEqual(['Rate.\n\ntea', 'Rate.\n\nrye']);
});

test.each(['once', 'twice'])("an item's own error, answer and receipt are kept (%s)", async (agent) => {
  edaha.script({ rater: 'Good' });
  const items = [{ error: 'TypeError' }, { question: '2+2', answer: '4' }, { receipt: 'taxi.pdf' }];
  expect(await rowsOf(agent, items)).toMatchObject([
    { error: 'TypeError', answer: 'Good' },
    { question: '2+2', item: items[1], answer: 'Good' },
    { item: items[2], answer: 'Good' },
  ]);
});

test("a second each drops the first child's error", async () => {
  edaha.script({ rater: ({ prompt }) => (prompt === 'Rate.\n\nrye' ? httpError(400) : 'Good') });
  const [, row] = await rowsOf('twice', ['tea', 'rye']);
  expect(row).toEqual({ item: 'rye', answer: 'Good', receipt: expect.any(String) });
});

test('an output field that a child leaves out has its default', async () => {
  edaha.script({ tagger: '{}' });
  expect(await rowsOf('tags', ['tea'])).toEqual(['none']);
});

test('an error page among feeds is a feed that is down', async () => {
  const urls = ['https://a.example/rss', 'https://b.example/rss'];
  edaha.web({ [urls[0]]: rss([{ title: 'One' }]), [urls[1]]: '<!doctype html><h1>Back soon</h1>' });
  const { run, report } = await edaha.run('reader', { input: { urls } });
  expect(run.status).toBe('partial');
  expect(report).toMatch(/^1 items.*b\.example.*not a feed/s);
});

test('a long id in fetched JSON keeps its digits', async () => {
  edaha.web({ '*': () => new Response('[1234567890123456789]') });
  expect((await edaha.run('first', { input: { urls: ['https://a.example/ids'] } })).report).toBe(
    '1234567890123456789\n',
  );
});

test('a list too large for one result keeps what fits', async () => {
  edaha.web({ '*': 'x'.repeat(7_000_000) });
  const urls = [1, 2, 3, 4].map((page) => `https://a.example/${page}`);
  const { run, report } = await edaha.run('reader', { input: { urls } });
  expect(run.status).toBe('partial');
  expect(report).toMatch(/^2 items.*at most 20000000 characters/s);
});
