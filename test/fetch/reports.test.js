import { expect, test } from 'vitest';
import { rss, useEdaha } from '../support/index.js';

const digest = (fetch, from = 'posts') => ({
  input: { urls: { type: 'array' } },
  steps: [{ WebFetch: { ...fetch, as: 'posts' } }, { Select: { from, unique: 'link', as: 'fresh' } }],
  body: '{% for post in fresh %}{{ post.title }} {{ post.link }}{% endfor %}',
});

const edaha = useEdaha({
  agents: {
    many: digest({ each: 'input.urls', url: '{{ item }}' }),
    one: digest({ url: '{{ input.urls[0] }}' }),
  },
});

const FEED = 'https://example.com/feed';
const PRIVATE = `${FEED}?token=hunter2`;
const PAGE = '<!doctype html><p>Sign in</p>';
const posts = rss([{ title: 'Mill', link: 'https://example.com/mill' }]);

async function told(agent, ...urls) {
  const { run, report } = await edaha.run(agent, { input: { urls } });
  return `${run.status} ${run.reason} ${report}`;
}

test.each([
  ['is refused', PRIVATE, 401],
  ['is a page', PRIVATE, PAGE],
  ['redirects in a ring', PRIVATE, () => Response.redirect(PRIVATE, 302)],
  ['has a space in its query', `${FEED}?q=a b&token=hunter2`, 404],
  ['has a password', 'https://me:hunter2@example.com/feed', 404],
  ['has no scheme', 'example.com/feed?token=hunter2', 404],
])('a feed that %s is named without its secret', async (_name, url, page) => {
  edaha.web({ 'https://example.com/up': posts, '*': page });
  const text = await told('many', 'https://example.com/up', url);
  expect(text).toMatch(/^partial .*Could not fetch \S*example\.com\/feed/s);
  expect(text).not.toContain('hunter2');
});

test("an item's relative link does not inherit the token", async () => {
  edaha.web({ '*': rss([{ title: 'Mill', link: '#mill' }]) });
  expect(await told('one', `${FEED}.xml?token=hunter2`)).toContain(`Mill ${FEED}.xml#mill`);
});

test('a feed whose last good copy is used is named without its secret', async () => {
  edaha.web({ [PRIVATE]: posts });
  await told('many', PRIVATE);
  edaha.web({ [PRIVATE]: 503 });
  await expect.poll(() => told('many', PRIVATE)).toContain('last good copy');
  expect(await told('many', PRIVATE)).not.toContain('hunter2');
});

test.each([
  ['many', PAGE, 'a web page or text'],
  ['one', PAGE, 'a web page or text'],
  ['many', { message: 'Sign in' }, 'JSON'],
  ['one', { message: 'Sign in' }, 'JSON'],
])('in %s, %j where a feed was expected is named as the cause', async (agent, page, kind) => {
  edaha.web({ '*': page });
  const text = await told(agent, 'https://example.com/blog?token=hunter2');
  expect(text).toMatch(/^failed/);
  expect(text).toContain(`https://example.com/blog?… answered with ${kind}, not a feed.`);
});
