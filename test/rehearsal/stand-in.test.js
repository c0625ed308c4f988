import { describe, expect, test } from 'vitest';
import { useEdaha } from '../support/index.js';

const text = { type: 'string' };

const agents = {
  'desk/editor': {
    tools: 'Agent',
    body: 'You are editor. Start scout and sage in parallel. Never call scribe yourself.',
  },
  'desk/scout': {
    tools: 'WebFetch, Agent',
    body: 'Read https://example.org/feed.xml, and have scribe retell each item on "basalt", "magma", "lava".',
  },
  'desk/scribe': { body: 'Retell the item.' },
  'desk/sage': { tools: 'WebSearch', description: 'Knows about volcanoes', body: 'Search the web for the answer.' },

  'loop/ping': { tools: 'Agent', body: 'Start ping and pong in parallel, again and again.' },
  'loop/pong': { tools: 'Agent', body: 'Start pong and ping in parallel, for ever.' },

  'press/chief': { tools: 'Skill, Agent, Read', body: 'Follow the publish skill.' },
  'press/skills/publish/SKILL.md': { body: 'First planner plans. Then drafter drafts.' },
  'press/planner': { tools: 'Write', produces: ['plan.md', 'notes/why.md'] },
  'press/drafter': {
    tools: [],
    input: {
      tone: { enum: ['dry', 'warm'] },
      parts: {
        type: 'array',
        items: { type: 'object', properties: { words: { type: 'integer' } }, required: ['words'] },
      },
      note: { ...text, default: '' },
    },
  },

  'misc/asker': { tools: 'AskUserQuestion', body: 'Ask for the size (small, medium or large), then answer.' },
  'survey/skills/census/SKILL.md': {
    description: 'Counts the beetles of a wood',
    context: 'fork',
    'allowed-tools': 'Agent(counter)',
    input: { size: { ...text, default: '' } },
    body: [
      'Ask for the size (small, large or huge), with large as the default.',
      'Start counter in parallel: 1 for small, 3 for large.',
      '```markdown\n# Place\n\n## Count\nHow many.\n\n| No. | Where | Kind |\n|---|---|---|\n```',
    ].join('\n'),
  },
  'survey/counter': { tools: 'WebSearch', body: 'Search for it.' },

  'misc/quoter': {
    tools: 'Read',
    body: 'Read the poem as `poem`, and return:\n```liquid\n> {{ poem }}\n\n# Notes\n```',
  },
  'misc/lost': { tools: 'Agent(broken)', body: 'Start broken.' },
  'misc/broken': { steps: [{ WebFetch: { url: 'https://example.org/about', expect: 'feed' } }], body: 'Never' },
  'misc/grader': {
    tools: [],
    input: { title: text, text },
    output: {
      short_title: { ...text, maxLength: 20 },
      grade: { type: 'integer', minimum: 2, maximum: 4 },
      share: { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
      verdict: { enum: ['keep', 'drop'] },
      day: { ...text, format: 'date' },
      link: text,
      reasons: { type: 'array', items: text, minItems: 3, uniqueItems: true },
      rival: { type: ['string', 'null'] },
    },
  },
};

describe('the stand-in model', () => {
  const edaha = useEdaha({ agents, rehearse: true });
  const treeOf = ({ nodes }) => nodes.map(({ depth, agent }) => `${depth} ${agent}`).toSorted();

  test('fetches, searches and delegates as the prompts say', async () => {
    const { run, report } = await edaha.run('editor', { prompt: 'Tell me about lava' });

    expect(run).toMatchObject({ status: 'done', rehearsal: true, usage: { searches: 1 } });
    expect(treeOf(run)).toEqual(['1 editor', '2 sage', '2 scout', '3 edaha:search', ...Array(5).fill('3 scribe')]);
    expect(report).toContain('Sample item 5');
    expect(report).toContain('](https://example.com/samples/source-1)');
    expect(report).toContain('Tell me about lava');
    expect(run.nodes.flatMap(({ receipt }) => receipt.unverifiedLinks)).toEqual([]);
    expect(run.nodes.filter(({ receipt }) => receipt.failedCalls > 0)).toEqual([]);
    expect(run.usage.cacheReadTokens).toBeGreaterThan(0);
  });

  test('ends when agents name each other', async () => {
    const { run } = await edaha.run('ping', { prompt: 'Go' });

    expect(run.status).toBe('done');
    expect(run.nodeCount).toBeLessThanOrEqual(5);
  });

  test('follows a skill through a chain, with valid inputs and the files that are due', async () => {
    const { run, nodesOf } = await edaha.run('chief', { prompt: 'A post on moss' });
    const [[planner], [drafter]] = [nodesOf('planner'), nodesOf('drafter')];

    expect(run.status).toBe('done');
    expect(planner.receipt.filesWritten).toEqual(['plan.md', 'notes/why.md']);
    expect(drafter.createdAt).toBeGreaterThanOrEqual(planner.endedAt);
  });

  test('as the main conversation, picks an agent by its description', async () => {
    const { run } = await edaha.run('main', { prompt: 'Which volcanoes are awake?' });

    expect(treeOf(run)).toEqual(['0 main', '1 sage', '2 edaha:search']);
  });

  test('asks the question that its prompt calls for', async () => {
    const { run } = await edaha.run('asker', { prompt: 'Tea' });

    expect(run.status).toBe('waiting');
    expect(run.questions[0].options.map(({ label }) => label)).toEqual(['small', 'medium', 'large']);
  });

  test('takes an option from its input without asking, and starts as many children as go with it', async () => {
    const { run, nodesOf } = await edaha.run('/census', { prompt: 'Oak wood', input: { size: 'small' } });

    expect(run.status).toBe('done');
    expect(nodesOf('counter')).toHaveLength(1);
  });

  test('follows the answer to its question, fills in the outline of its prompt, and relays a fork', async () => {
    const { id, run } = await edaha.run('main', { prompt: 'Beetles of Oak wood' });
    expect(run.questions).toMatchObject([{ text: '(rehearsal) Choose the size.', default: 'large' }]);
    await edaha.post(`/runs/${id}/answers`, { question: run.questions[0].id, answer: 'large' });

    const { report, nodesOf } = await edaha.wait(id);

    expect(nodesOf('counter')).toHaveLength(3);
    expect(report).toMatch(/^# \(rehearsal\) Beetles of Oak wood\n+## Count\n+\(rehearsal\) How many/m);
    expect(report).toContain('| 1 | [Sample source](https://example.com/samples/source-1) | … |');
  });

  test('returns the template of its prompt over the file that it was given', async () => {
    const files = { 'about.txt': 'A haiku', 'poem.txt': 'Old pond' };

    const { report } = await edaha.run('quoter', { files });

    expect(report).toMatch(/> Old pond\n+# Notes\n+\(rehearsal\)/);
  });

  test('reports a failed child and does not try again', async () => {
    const { run, report } = await edaha.run('lost', { prompt: 'Go' });

    expect(run.status).toBe('partial');
    expect(treeOf(run)).toEqual(['1 lost', '2 broken']);
    expect(report).toContain('This child failed');
  });

  test('fits an output schema at the first try, and quotes its input', async () => {
    const input = { title: 'Moss', text: 'It grows on stones, says https://example.org/moss.' };

    const { run, nodesOf } = await edaha.run('grader', { input });

    expect(run).toMatchObject({ status: 'done', usage: { calls: 1 } });
    expect(nodesOf('grader')[0].summary).toContain('"short_title":"(rehearsal) Moss"');
  });
});
