import { cpSync, readFileSync, rmSync } from 'node:fs';
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { project } from '../cli/project.js';
import { call, httpError, rss, turns, useEdaha } from '../support/index.js';

const agents = 'agents/news';
const REGIONS = ['アメリカ', 'ヨーロッパ', 'アジア', 'アフリカ'];
const BBC = 'https://feeds.bbci.co.uk/news/world/asia/rss.xml';
const ALL_AFRICA = 'https://allafrica.com/tools/headlines/rdf/latest/headlines.rdf';

const samples = Object.fromEntries(
  Object.entries(JSON.parse(readFileSync(`${agents}/samples/index.json`))).map(([url, file]) => [
    url,
    () => new Response(readFileSync(`${agents}/samples/${file}`)),
  ]),
);

/** The text under each `##` heading. */
const sectionsOf = (report) =>
  Object.fromEntries(Array.from(report.matchAll(/^## (.*)\n((?:(?!## ).*\n?)*)/gm), ([, name, text]) => [name, text]));

/** The cells of each table row that holds an article. */
const rowsOf = (text) =>
  text
    .split('\n')
    .filter((line) => line.startsWith('|') && line.includes('](http'))
    .map((line) => line.slice(2, -2).split(' | '));

const titleIn = (prompt) => /title"?: "?([^"\n]*)/.exec(prompt)[1];
const translate = ({ prompt }) => ({ headline: `訳 ${titleIn(prompt)}`, summary: '要約です。' });

/** One region with these feeds. Each test has its own addresses and titles, as feeds and translations are kept. */
const region = (...feeds) => ({ regions: [{ name: '北', feeds }] });
const article = (title, more) => ({
  title,
  description: 'It happened.',
  link: `https://example.com/${title}`,
  ...more,
});

describe('japan-news', () => {
  const edaha = useEdaha({ agents, script: { 'news-translator': translate }, web: samples });

  test('gives each region a table of its five newest, and only translators call a model', async () => {
    const { run, report, nodesOf } = await edaha.run('japan-news');
    const sections = sectionsOf(report);

    expect(run.status).toBe('done');
    expect(Object.keys(sections)).toEqual(REGIONS);
    expect(REGIONS.map((name) => rowsOf(sections[name]).length)).toEqual([5, 5, 5, 2]);
    expect(sections.ヨーロッパ).toContain('| 日本語タイトル | 出典メディア | 日本語サマリー | 元記事リンク |\n|---|');
    expect(rowsOf(sections.ヨーロッパ).map(([headline]) => headline)).toEqual([
      '訳 Japan to print timetables on rice crackers',
      '訳 Japanese gardeners replant a Lisbon roundabout',
      '訳 Osaka robot learns to queue',
      '訳 Kyoto temple opens a school for bell ringers',
      '訳 Cheese fair names a surprise winner',
    ]);
    expect(rowsOf(sections.アフリカ)[0]).toEqual([
      '訳 Zambia: Judo Club Receives Mats From Tokyo',
      'Sample Gazette',
      '要約です。',
      '[元記事](https://example.com/africa/4)',
    ]);

    // The script invents a summary for every article, and Google News gives nothing to summarise.
    const searched = rowsOf(sections.アメリカ + sections.アジア);
    expect(searched.map(([, , summary]) => summary)).toEqual(Array(10).fill('（見出しのみ）'));

    expect(run.usage.calls).toBe(17);
    expect(nodesOf('news-translator').map(({ depth }) => depth)).toEqual(Array(17).fill(3));
    for (const { tools, prompt, model } of edaha.model.requests) {
      expect({ tools, model }).toEqual({ tools: [], model: expect.stringContaining('sonnet') });
      expect(prompt).not.toContain('http');
    }
  });

  test('keeps a story in each region that has it, and says when a region has none', async () => {
    const [shared, quiet] = ['https://example.com/shared.xml', 'https://example.com/quiet.xml'];
    edaha.web({ [shared]: rss([article('Tokyo')]), [quiet]: rss([article('Oslo')]) });
    const regions = [
      { name: '北', feeds: [shared] },
      { name: '南', feeds: [shared, quiet], words: ['tokyo'] },
      { name: '西', feeds: [quiet], words: ['tokyo'] },
    ];

    const { run, report } = await edaha.run('japan-news', { input: { regions } });
    const { 北, 南, 西 } = sectionsOf(report);

    expect(run.status).toBe('done');
    expect(rowsOf(北)).toHaveLength(1);
    expect(rowsOf(南)).toEqual(rowsOf(北));
    expect(西.trim()).toBe('該当記事なし');
  });

  test('takes another topic, count and language as input', async () => {
    const feed = 'https://example.com/general.xml';
    const dated = (title, day) => article(title, { published: `2026-03-0${day}` });
    edaha.web({ [feed]: rss([dated('Lima', 1), dated('Japan', 4), dated('Peru', 3), dated('Peruvian', 2)]) });
    const regions = [{ name: 'Andes', feeds: [feed], words: ['peru', 'lima'] }];
    const input = { regions, count: 2, language: 'French' };

    const { report } = await edaha.run('japan-news', { input });

    expect(report).toContain('| Headline | Outlet | Summary | Link |');
    expect(rowsOf(report).map(([headline]) => headline)).toEqual(['訳 Peru', '訳 Peruvian']);
    expect(edaha.model.requests[0].prompt).toContain('French');
  });

  test.each([
    ['one translator fails', ['Lost', 'Kept'], ['Lost', '訳 Kept']],
    ['every translator fails', ['Lost1', 'Lost2'], ['Lost1', 'Lost2']],
  ])('keeps the original title when %s', async (_name, titles, headlines) => {
    const feed = `https://example.com/${titles[0]}.xml`;
    edaha.web({ [feed]: rss(titles.map((title) => article(title))) });
    edaha.script((request) => (request.prompt.includes('Lost') ? httpError(400) : translate(request)));

    const { run, report } = await edaha.run('japan-news', { input: region(feed) });

    expect(run.status).toBe('partial');
    expect(rowsOf(report).map(([headline]) => headline)).toEqual(headlines);
    expect(rowsOf(report)[0][2]).toBe('（翻訳できませんでした）');
  });

  test.each([
    ['is down', 404],
    ['answers with an error page', '<html><body><h1>Back soon</h1></body></html>'],
  ])('does not report a quiet day when one feed %s and the other has no match', async (_name, page) => {
    const [broken, quiet] = ['https://example.com/broken.xml', 'https://example.com/calm.xml'];
    edaha.web({ [broken]: page, [quiet]: rss([]) });

    const { run, report } = await edaha.run('japan-news', { input: region(broken, quiet) });

    expect(run.status).toBe('partial');
    expect(report).toContain('記事の有無は不明');
    expect(report).toContain(broken);
    expect(report).not.toContain('該当記事なし');
  });

  test('shows a title with table, HTML, link and template syntax as that text', async () => {
    const title = 'a | b <script> [x](javascript:alert(1)) {{ y }}';
    const feed = 'https://example.com/syntax.json';
    const items = [{ id: '1', title, content_text: 'It happened.', url: 'https://example.com/a' }];
    edaha.web({ [feed]: { version: 'https://jsonfeed.org/version/1.1', title: 'Example', items } });
    edaha.script(() => ({ headline: title, summary: `One\n\n## ${title}` }));

    const { report } = await edaha.run('japan-news', { input: region(feed) });
    const html = new MarkdownIt({ html: true }).render(report);

    expect(edaha.model.requests[0].prompt).toContain(title);
    expect(html).toContain('<td>a | b &lt;script&gt; [x](javascript:alert(1)) {{ y }}</td>');
    expect(html.match(/<(td|h2|a|script)\b/g)).toEqual(['<h2', '<td', '<td', '<td', '<td', '<a']);
  });
});

describe('japan-news, run again', () => {
  const edaha = useEdaha({ agents, script: translate, web: samples });

  test('pays for nothing over unchanged feeds, and for three new articles three times', async () => {
    const first = await edaha.run('japan-news');
    const second = await edaha.run('japan-news');
    expect([first.run.usage.calls, second.run.usage.calls]).toEqual([17, 0]);
    expect(second.report).toBe(first.report);

    const added = ['Tokyo1', 'Tokyo2', 'Tokyo3'].map((title) => article(title, { published: '2099-01-01' }));
    const items = /<item>.*<\/item>/.exec(await rss(added)().text())[0];
    const feed = (await samples[BBC]().text()).replace('<item>', `${items}<item>`);
    edaha.web({ ...samples, [BBC]: () => new Response(feed) });
    const { report } = await edaha.run('japan-news');

    const paidFor = edaha.model.requests.slice(17).map(({ prompt }) => titleIn(prompt));
    expect(paidFor.toSorted()).toEqual(['Tokyo1', 'Tokyo2', 'Tokyo3']);
    expect(rowsOf(report)).toHaveLength(17);
    expect(report).toContain('訳 Tokyo3');
  });
});

describe('japan-news with feeds down that it has never read', () => {
  const edaha = useEdaha({ agents, script: translate, web: { ...samples, [BBC]: 503, [ALL_AFRICA]: 404 } });

  test('gives the rest and names the feeds', async () => {
    const { run, report } = await edaha.run('japan-news');
    const sections = sectionsOf(report);

    expect(run.status).toBe('partial');
    expect(REGIONS.map((name) => rowsOf(sections[name]).length)).toEqual([5, 3, 5, 0]);
    expect(sections.ヨーロッパ).toContain('一部欠けています');
    expect(sections.アフリカ).toContain('記事の有無は不明');
    expect(report).toContain(BBC);
    expect(report).toContain(ALL_AFRICA);
    expect(report).not.toContain('該当記事なし');
  });
});

test('the command saves the report and exits with 3 when a feed is down', async () => {
  const { edaha, path, read } = await project({});
  cpSync(agents, path('agents/news'), { recursive: true });
  rmSync(path('agents/news/samples/africa.xml'));

  const { code } = await edaha('run', 'japan-news', '--rehearse', '--out', 'japan_news.md');

  expect(code).toBe(3);
  expect(rowsOf(read('japan_news.md'))).toHaveLength(15);
  expect(read('japan_news.md')).toContain(ALL_AFRICA);
});

describe('japan-news-plain', () => {
  const edaha = useEdaha({ agents, web: samples });
  const desks = ['americas', 'europe', 'asia', 'africa'];

  const fetchFeeds = ({ system }) =>
    system.match(/https:\S+/g).map((url, index) => call('WebFetch', { url, as: `feed${index}` }));
  const translateNewest = ({ results }) => [
    call('Select', { from: results.map(({ input }) => input.as), sort: '-published', limit: 2, as: 'newest' }),
    call('Agent', { subagent_type: 'desk-translator', each: 'newest', prompt: 'title: {{ item.title }}', as: 'done' }),
    call('Return', { value: 'done' }),
  ];
  const table = (desk) => `## ${desk}\n{% for a in ${desk} %}| {{ a.headline }} | [記事]({{ a.link }}) |\n{% endfor %}`;

  test('runs Opus editors over Sonnet translators that have no tools', async () => {
    edaha.script({
      'japan-news-plain': turns([
        ...desks.map((desk) => call('Agent', { subagent_type: `desk-${desk}`, prompt: 'Today, please.', as: desk })),
        call('Return', { template: desks.map(table).join('\n') }),
      ]),
      ...Object.fromEntries(desks.map((desk) => [`desk-${desk}`, turns(fetchFeeds, translateNewest)])),
      'desk-translator': translate,
    });

    const { run, report } = await edaha.run('japan-news-plain', { prompt: 'Write the digest.' });

    expect(run.status).toBe('done');
    expect(rowsOf(report)).toHaveLength(8);
    expect(report).toContain('訳 한일 고교생, 종이배 경주 공동 개최');
    expect(edaha.fetched.toSorted()).toEqual(Object.keys(samples).toSorted());
    expect(new Set(run.nodes.map(({ depth, model }) => `${depth} ${model.split('-')[1]}`))).toEqual(
      new Set(['1 opus', '2 opus', '3 sonnet']),
    );
    expect(edaha.model.requestsOf('desk-asia')[0].system).toContain('sort by date before');
    expect(edaha.model.requestsOf('desk-translator')[0].tools).toEqual([]);
  });
});

describe('in rehearsal', () => {
  const edaha = useEdaha({ agents: 'agents', rehearse: true });

  test.each(['japan-news', 'japan-news-plain'])('%s makes its report from the samples', async (agent) => {
    const { run, report, nodesOf } = await edaha.run(agent);
    const rows = rowsOf(report);

    expect(run).toMatchObject({ status: 'done', rehearsal: true });
    expect(run.usage.usd).toBeGreaterThan(0);
    expect(nodesOf(agent === 'japan-news' ? 'news-translator' : 'desk-translator')).toHaveLength(17);
    expect(rows).toHaveLength(17);
    for (const row of rows) expect(row.join()).toMatch(/rehearsal/);
    expect(report).toContain('Osaka robot learns to queue');
  });
});
