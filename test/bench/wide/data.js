// Feeds, pages, lists and reports.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rss } from '../../support/web.js';
import { listOf } from './doors.js';

const SENTENCE = 'The harbour council met again to weigh the winter ferry timetable. ';
const SITE = 'https://example.com';

const itemsOf = (count) =>
  listOf(count, (at) => ({
    title: `Ferry news ${at}`,
    link: `${SITE}/story/${at}`,
    description: SENTENCE.repeat(3),
    published: new Date(Date.UTC(2026, 0, 1, 0, (at * 7919) % count)).toISOString(),
  }));

const fetcher = (body) => ({ steps: [{ WebFetch: { url: '{{ prompt }}', as: 'got' } }], body });

export const feed = {
  usual: 300,
  unit: 'items',
  agents: () => ({ 'feed-reader': fetcher('{{ got.size }}') }),
  async run(size, { edaha, time, run, offline, folder }) {
    const page = rss(itemsOf(size));
    const file = join(folder, 'feed.xml');
    writeFileSync(file, await page().text());
    edaha.web({ '*': page });
    const { report } = await time('Fetch a feed', 'HTTP', () => run('feed-reader', { prompt: `${SITE}/rss` }));
    assert.equal(Number(report), size);
    assert.ok((await time('`feed`', 'CLI', () => offline('feed', file))).includes(`news ${size - 1}`));
  },
};

export const feeds = {
  usual: 10,
  unit: 'feeds',
  agents: () => ({
    'feeds-reader': {
      input: { urls: { type: 'array', items: { type: 'string' } } },
      steps: [{ WebFetch: { each: 'input.urls', url: '{{ item }}', as: 'got' } }],
      body: '{{ got.size }}',
    },
  }),
  async run(size, { edaha, time, run }) {
    edaha.web({ '*': rss(itemsOf(30)) });
    const input = { urls: listOf(size, (at) => `${SITE}/rss/${at}`) };
    const { report } = await time('Fetch many feeds', 'HTTP', () => run('feeds-reader', { input }));
    assert.equal(Number(report), size * 30);
  },
};

export const page = {
  usual: 300,
  unit: 'sections',
  agents: () => ({ 'page-reader': fetcher('{{ got }}') }),
  async run(size, { edaha, time, run }) {
    const section = (at) =>
      `<div><h2>Part ${at}</h2><p>${SENTENCE.repeat(4)}<a href="/more/${at}">More</a></p><ul><li>One<li>Two</ul></div>`;
    edaha.web({ '*': `<html><body><main>${listOf(size, section).join('')}</main></body></html>` });
    const { report } = await time('Fetch a page', 'HTTP', () => run('page-reader', { prompt: `${SITE}/page` }));
    assert.ok(report.includes(`Part ${size - 1}`));
  },
};

export const select = {
  usual: 1000,
  unit: 'items',
  agents: () => ({
    selector: {
      input: { items: { type: 'array', items: { type: 'object' } } },
      steps: [{ Select: { from: 'input.items', match: 'ferry', unique: 'link', sort: '-published', as: 'kept' } }],
      body: '{% for story in kept %}- [{{ story.title }}]({{ story.link }})\n{% endfor %}',
    },
    newcomer: {
      input: { items: { type: 'array', items: { type: 'object' } } },
      steps: [{ Select: { from: 'input.items', unseen: true, as: 'kept' } }],
      body: '{{ kept.size }}',
    },
  }),
  async run(size, { time, run }) {
    const items = itemsOf(size);
    const { report } = await time('`Select` and a template', 'HTTP', () => run('selector', { input: { items } }));
    assert.equal(report.trim().split('\n').length, size);
    const batch = crypto.randomUUID();
    const input = { items: items.map(({ title, link }) => ({ title: `${title} ${batch}`, link: `${link}/${batch}` })) };
    assert.equal(Number((await time('`Select` with `unseen`', 'HTTP', () => run('newcomer', { input }))).report), size);
  },
};

export const report = {
  usual: 200,
  unit: 'paragraphs',
  agents: () => ({ writer: { tools: [] } }),
  async run(size, { edaha, time, run, cli, mcp, say }) {
    const links = listOf(size, (at) => `${SITE}/story/${at}`);
    const text = links.map((link, at) => `**Finding ${at}.** ${SENTENCE.repeat(2)}[Source](${link})`).join('\n\n');
    edaha.script({ writer: text });
    const { id, report: written } = await time('A long report', 'HTTP', () =>
      run('writer', { prompt: links.join(' ') }),
    );
    assert.equal(written.trim(), text);
    assert.equal(await time('A long report', 'CLI', () => cli('show', id)), written);
    await time('A long report', 'MCP', async () => {
      await mcp('start_run', { agent: 'writer', prompt: links.join(' '), wait: 50 });
      for (let offset = 0; offset < text.length; offset += 40_000) await mcp('get_report', { id, offset });
    });
    const marked = await time('A report of unseen links', 'HTTP', () => run('writer', { prompt: 'Go' }));
    assert.equal(marked.report.match(/unverified/g).length, size);
    edaha.script({ writer: text.replaceAll(/\[Source\]\S+/g, '') });
    let sent;
    for (const service of ['Discord', 'LINE', 'Telegram', 'Slack']) {
      sent = await time('A long report', service, () => say(service, 'writer Go', '/shared/'));
    }
    const shown = await time('A long report', 'Signed link', () => edaha.get(/\/shared\/[\w/]+/.exec(sent)[0]));
    assert.ok(shown.includes(`Finding ${size - 1}.`));
  },
};
