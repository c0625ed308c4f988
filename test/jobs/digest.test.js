import { expect, test } from 'vitest';
import { httpError, rss, useEdaha } from '../support/index.js';

const FEED = 'https://example.com/papers.xml';

const digest = `---
name: digest
description: The items of a feed that bear on an interest.
input:
  feed: { type: string }
  interest: { type: string }
steps:
  - WebFetch: { url: "{{ input.feed }}", expect: feed, as: items }
  - Agent: { subagent_type: judge, each: items, input: { interest: "{{ input.interest }}" }, as: judged }
  - Select: { from: judged, where: { relevance: { gte: 3 } }, sort: -relevance, as: relevant }
---
{% for item in relevant -%}
- [{{ item.title }}]({{ item.link }}): {{ item.why }}
{% else -%}
Nothing on {{ input.interest }} today.
{% endfor %}`;

const judge = {
  model: 'haiku',
  tools: [],
  input: { title: { type: 'string' }, interest: { type: 'string' } },
  output: { relevance: { type: 'integer', minimum: 1, maximum: 5 }, why: { type: 'string' } },
};

const RELEVANCE = { Mosses: 3, Taxes: 1, Ferns: 5, Football: 2 };
const titles = Object.keys(RELEVANCE);
const judgeByTitle = ({ prompt }) => {
  const title = titles.find((candidate) => prompt.includes(candidate));
  return { relevance: RELEVANCE[title], why: `About ${title.toLowerCase()}` };
};

const edaha = useEdaha({
  agents: { 'digest.md': digest, judge },
  web: { [FEED]: rss(titles.map((title) => ({ title, link: `https://example.com/${title}` }))) },
});
const runDigest = () => edaha.run('digest', { input: { feed: FEED, interest: 'botany' } });

test('a cheap model judges each item, and the relevant ones stay, best first', async () => {
  edaha.script(judgeByTitle);

  const { run, report } = await runDigest();

  expect(run.status).toBe('done');
  expect(report.trim().split('\n')).toEqual([
    '- [Ferns](https://example.com/Ferns): About ferns',
    '- [Mosses](https://example.com/Mosses): About mosses',
  ]);
  expect(edaha.model.requests).toHaveLength(4);
  for (const { model, prompt } of edaha.model.requests) {
    expect(model).toContain('haiku');
    expect(prompt).toContain('botany');
  }
});

test('says so when nothing is relevant', async () => {
  edaha.script(() => ({ relevance: 1, why: 'Unrelated' }));

  const { run, report } = await runDigest();

  expect(run.status).toBe('done');
  expect(report.trim()).toBe('Nothing on botany today.');
});

test('an item that could not be judged makes the digest partial', async () => {
  edaha.script((request) => (request.prompt.includes('Ferns') ? httpError(400) : judgeByTitle(request)));

  const { run, report } = await runDigest();

  expect(run.status).toBe('partial');
  expect(report).toContain('About mosses');
  expect(report).toMatch(/judge.*Ferns/);
});
