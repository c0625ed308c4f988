// The examples in docs/schedules.md, from its own text.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useChat } from '../chat/setup.js';
import { project } from '../cli/project.js';
import { rss } from '../support/index.js';
import { scheduleOf, tick } from './tick.js';

const example = (language) =>
  new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(readFileSync('docs/schedules.md', 'utf8'))[1];
const digest = example('markdown');
const blogs = digest.match(/https:\S+/g);

const { edaha, slack, delivered } = await useChat();

const DAY = 86_400_000;
const post = (title, more) => ({ title, link: `https://example.com/${title}`, published: Date.now() - DAY, ...more });
const serve = (feeds) =>
  edaha.web(Object.fromEntries(blogs.map((url, at) => [url, Array.isArray(feeds[at]) ? rss(feeds[at]) : feeds[at]])));

/** The run that a tick at 08:00 in London leaves as the last, and what it posted. */
async function morning(day) {
  const before = slack.messages.length;
  await tick(edaha, `2027-01-${day}T08:00Z`);
  const [{ lastRun }] = await scheduleOf(edaha, 'blog-digest');
  const run = await delivered(lastRun);
  return { run, posted: slack.messages.slice(before) };
}

const titlesIn = ({ text }) => [...new Set(text.match(/Post\w+/g))].toSorted((a, b) => a.localeCompare(b));

test('the digest posts only what is new, and is silent when nothing is', async () => {
  await edaha.restart({ agents: { 'blog-digest.md': digest } });
  const feeds = blogs.map((_, at) => [post(`Post${at}`), post(`PostOld${at}`, { published: Date.now() - 100 * DAY })]);
  serve(feeds);
  const wednesday = await morning('06');
  expect(wednesday.posted.map(({ chat }) => chat)).toEqual(['C0123']);
  expect(titlesIn(wednesday.posted[0])).toEqual(['Post0', 'Post1', 'Post2', 'Post3', 'Post4']);

  feeds[0][0] = post('Post0', { description: 'Edited.', link: 'https://example.com/Post0?utm_source=rss' });
  serve(feeds);
  const thursday = await morning('07');
  expect(thursday).toMatchObject({ run: { status: 'done', deliveries: [] }, posted: [] });
  expect(thursday.run.id).not.toBe(wednesday.run.id);

  feeds[1].unshift(post('PostA'));
  feeds[4].unshift(post('PostB'));
  serve(feeds);
  await edaha.run('blog-digest', { trial: true });
  const friday = await morning('08');
  expect(friday.posted.map(titlesIn)).toEqual([['PostA', 'PostB']]);
  expect(await edaha.get('/agents/blog-digest/report')).toContain(
    '- [PostA](https://example.com/PostA) (Example Times)',
  );

  expect(await morning('09')).toMatchObject({ run: { id: friday.run.id }, posted: [] });
  serve(feeds.with(2, 404));
  expect((await morning('11')).posted).toMatchObject([{ text: expect.stringContaining('three.example.com') }]);
  expect(edaha.model.requests).toEqual([]);
});

test('the items of a digest that reached nobody come in the next, and not those of one that reached anyone', async () => {
  await edaha.restart({ agents: { 'blog-digest.md': digest.replace('C0123 }', 'C0123 }, { slack: COUT }') } });
  serve(blogs.map((_, at) => [post(`PostLate${at}`)]));
  slack.plan([200, { ok: false, error: 'invalid_auth' }], [200, { ok: false, error: 'invalid_auth' }]);
  expect((await morning('12')).posted).toEqual([]);
  expect((await morning('13')).posted.flatMap(titlesIn)).toHaveLength(5);
  expect((await morning('14')).posted).toEqual([]);
});

test('a digest that cannot start says so in its channel, once', async () => {
  await edaha.restart({ agents: { 'blog-digest.md': digest.replace('from: posts', 'from: psots') } });
  for (const time of ['02-01T08:00', '02-01T08:01', '02-02T08:00']) await tick(edaha, `2027-${time}Z`);
  await slack.told('psots');
  expect(slack.messages).toMatchObject([{ chat: 'C0123', text: expect.stringContaining('has not started') }]);
});

test('one line turns on the news at 07:00 in Tokyo', async () => {
  const { edaha: command, write } = await project({});
  const files = ['japan-news', 'news-region', 'news-translator'].map((name) => {
    const text = readFileSync(`agents/news/${name}.md`, 'utf8');
    return [`agents/${name}.md`, text.replace('name: japan-news\n', `$&${example('yaml')}`)];
  });
  write(Object.fromEntries(files));
  expect((await command('agents')).stdout).toMatch(/japan-news +0 7 \* \* \* +[\d-]+ 07:00 Asia\/Tokyo/);
});

test('--trial leaves the cache alone', async () => {
  const { json } = await project({ writer: { tools: [], cache: '1d' } }, 'Done');
  expect(await json('run', 'writer', '--trial')).toMatchObject({ trial: true });
  expect(await json('run', 'writer')).toMatchObject({ trial: false, usage: { calls: 1 } });
});
