import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { pin } from '../../src/evals/pin/draft.ts';
import { judgeAgent } from '../../src/evals/pin/judge.ts';
import { readRecords } from '../../src/evals/records.ts';
import { loadLibrary } from '../../src/library/load.ts';
import { project } from '../cli/project.js';
import { call, rss, startEdaha, turns, useEdaha } from '../support/index.js';

const [NORTH, SOUTH] = ['https://example.com/north', 'https://example.com/south'];
const FILE = `---\nname: lead\ndescription: Leads.\ntools: Agent(leaf), WebFetch\nmodel: opus\n---\nList ${NORTH} and ${SOUTH}.`;
const LEAF = '---\nname: leaf\ndescription: Shouts.\ntools: []\n---\nShout.';
const AGENTS = { 'lead.md': FILE, 'leaf.md': LEAF };
const HEADLINE = 'Harbour lights are lit for the winter fair';

const fetchBoth = [call('WebFetch', { url: NORTH, as: 'north' }), call('WebFetch', { url: SOUTH, as: 'south' })];
const listOf = (name) => `{% for a in ${name} %}{{ a.title }};{% else %}No articles{% endfor %}`;
const finish = (template) => call('Return', { template });
const BOTH = `${listOf('north')} / ${listOf('south')}`;

describe('an agent', () => {
  const edaha = useEdaha({
    agents: AGENTS,
    web: { [NORTH]: rss([{ title: HEADLINE }, { title: 'Order 48213 ships' }]), [SOUTH]: rss([]) },
  });
  const library = loadLibrary(new Map(Object.entries(AGENTS)));
  const shout = call('Agent', { subagent_type: 'leaf', each: 'north', prompt: '{{ item.title }}', as: 'north' });

  async function judge(scripts, prompt = 'Write the digest') {
    const ids = [];
    for (const lead of scripts) {
      edaha.script({ lead, leaf: 'LOUD' });
      ids.push((await edaha.run('lead', { prompt })).id);
    }
    return judgeAgent(library.agents.get('lead'), await readRecords(createClient(edaha.local()), ids), library);
  }

  test('whose calls only pass data by name is pinned, and its children keep the model that they inherited', async () => {
    expect(await judge([turns([...fetchBoth, shout], finish(BOTH))])).toEqual({
      steps: [
        [
          { WebFetch: { url: NORTH, as: 'north' } },
          { WebFetch: { url: SOUTH, as: 'south' } },
          {
            Agent: {
              subagent_type: 'leaf',
              each: 'north',
              prompt: '{{ item.title }}',
              as: 'north',
              model: 'claude-opus-5-6',
            },
          },
        ],
        { Return: { template: BOTH } },
      ],
    });
  });

  test('that hands its prompt on whole does so by name', async () => {
    const relay = turns([
      call('Agent', { subagent_type: 'leaf', prompt: 'Write the digest' }),
      call('Return', { value: 'r1' }),
    ]);
    expect((await judge([relay])).steps[0].Agent).toMatchObject({ prompt: '{{ prompt }}', as: 'r1' });
  });

  test.each([
    ['wrote "no articles" for a list that was empty', [finish(`${listOf('north')} / No articles`)], /"south" unused/],
    [
      'only counted a list that was empty',
      [finish(`${listOf('north')} / {{ south.size }} articles`)],
      /never show the items of "south"/,
    ],
    ['picked', [call('Select', { from: 'north', pick: [1], as: 'north' }), finish(BOTH)], /picked items/],
    ['copied a headline', [finish(`Top story: ${HEADLINE}! ${BOTH}`)], /copied "harbour lights/i],
    ['copied a number', [finish(`See order 48213 first. ${BOTH}`)], /copied "48213"/],
    [
      'filtered by a word that it read',
      [call('Select', { from: 'north', match: ['harbour'], as: 'north' }), finish(BOTH)],
      /copied "harbour"/,
    ],
    [
      'tested for a value that it read',
      [finish(`{% if north[0].title contains "Harbour" %}!{% endif %}${BOTH}`)],
      /copied "Harbour"/,
    ],
    ['wrote the length of a list', [finish(`2 articles today: ${BOTH}`)], /wrote 2, the length of "north"/],
    ['took an item by its place', [finish(`Top: {{ north[1].title }} ${BOTH}`)], /took north\[1\] by its position/],
    ["wrote today's date", [finish(`Digest of ${new Date().toISOString().slice(0, 10)} ${BOTH}`)], /the date/],
    ['dated its report', [finish(`Digest of 1999-12-31 ${BOTH}`)], /the date 1999-12-31/],
    ['answered in its own words', 'Nothing much happened.', /its own words/],
  ])('stays model-driven when it %s', async (_, second, reason) => {
    expect(await judge([turns([...fetchBoth, shout], second)])).toEqual({ reason: expect.stringMatching(reason) });
  });

  test('stays model-driven when it saw an empty list and started no child', async () => {
    const skipping = turns(fetchBoth[1], call('Return', { value: 'south' }));
    expect((await judge([skipping])).reason).toMatch(/"south" was empty, and started no child/);
  });

  test('stays model-driven when it took words from the prompt of the day', async () => {
    const filtering = turns([
      fetchBoth[0],
      call('Select', { from: 'north', match: 'fair' }),
      call('Return', { value: 'r2' }),
    ]);
    expect((await judge([filtering], 'Anything on the fair?')).reason).toMatch(/copied "fair"/);
  });

  test('is pinned though its prompts end as its task does', async () => {
    const asking = turns([
      call('Agent', { subagent_type: 'leaf', prompt: '見出しを返してください。' }),
      call('Return', { value: 'r1' }),
    ]);
    expect(await judge([asking], '一覧にして返してください。')).toHaveProperty('steps');
  });

  test('is pinned from several runs only if they agree, though they may name and group their calls differently', async () => {
    const get = (as) => call('WebFetch', { url: NORTH, as });
    const top = (from, limit) => [call('Select', { from, limit, as: 'top' }), finish(listOf('top'))];
    expect(await judge([turns(get('feed'), top('feed', 1)), turns([get('news'), ...top(['news'], 1)])])).toHaveProperty(
      'steps',
    );
    expect(await judge([turns(get('feed'), top('feed', 1)), turns(get('feed'), top('feed', 2))])).toEqual({
      reason: expect.stringContaining('2 different ways'),
    });
  });
});

describe('a draft', () => {
  const head = (name, fields) => `---\nname: ${name}\ndescription: Lists.\n${fields}\n---\nAs ${name}, list ${NORTH}.`;
  const agents = {
    'confined.md': head('confined', 'tools: WebFetch(domain:example.com)'),
    'scribe.md': head('scribe', 'tools: WebFetch, Write(docs/**)'),
    'counted.md': head('counted', 'tools: WebFetch\ninput: {count: {type: number}}'),
  };
  const edaha = useEdaha({ agents, web: { [NORTH]: rss([{ title: HEADLINE }]) } });

  async function outcomeOf(name, input) {
    const top = call('Select', { from: 'north', limit: 5, as: 'top' });
    edaha.script({ [name]: turns([fetchBoth[0], top, finish(listOf('top'))]) });
    const records = await readRecords(createClient(edaha.local()), [
      (await edaha.run(name, { prompt: 'Go', input })).id,
    ]);
    return pin(records, new Map(Object.entries(agents)), loadLibrary)[0].outcome;
  }

  test('may fetch only where its original could', async () => {
    const draft = loadLibrary(new Map([['confined.md', (await outcomeOf('confined', {})).text]])).agents.get(
      'confined',
    );
    expect(draft.steps).toBeDefined();
    expect(draft.tools).toContain('WebFetch(domain:example.com)');
  });

  test('keeps the patterns of its original', async () => {
    const { agents: drafts } = loadLibrary(new Map([['scribe.md', (await outcomeOf('scribe', {})).text]]));
    expect(drafts.get('scribe')).toMatchObject({ steps: expect.any(Array), rules: [{ written: 'Write(docs/**)' }] });
  });

  test('is refused if it would ignore an input', async () => {
    expect((await outcomeOf('counted', { count: 5 })).reason).toMatch(/no call names its input "count"/);
  });
});

test('`pin` writes a draft that gives the same report on other data, and calls only the leaves', async () => {
  const shout = (as) => call('Agent', { subagent_type: 'leaf', each: `input.${as}`, as });
  const template = ['north', 'south']
    .map((name) => `## ${name}\n\n---\n{% for a in ${name} %}{{ a.answer }};{% else %}None{% endfor %}\n`)
    .join('');
  const script = {
    lead: turns([shout('north'), shout('south')], finish(template)),
    leaf: ({ prompt }) => prompt.toUpperCase(),
  };
  const lead = FILE.replace('model:', 'input: {north: {type: array}, south: {type: array, default: []}}\nmodel:');
  const { edaha, json, path, read } = await project({ ...AGENTS, 'lead.md': lead, 'cases.yaml': 'cases: []' }, script);
  const { id } = await json('run', 'lead', '--input', 'north=alpha,beta');

  const { code, stdout } = await edaha('pin', id);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /pinned +lead.*\nstays +leaf: its answer is its own words[^]*edaha eval agents.cases.yaml --agents pinned[^]*edaha compare/,
  );
  expect([read('agents/lead.md'), read('pinned/leaf.md')]).toEqual([lead, LEAF]);
  expect(existsSync(path('pinned/cases.yaml'))).toBe(true);
  expect(await edaha('pin', id)).toMatchObject({ code: 2, stderr: expect.stringContaining('pinned exists') });

  const input = { north: ['gamma'], south: ['delta'] };
  const pinned = await startEdaha({ agents: path('pinned'), script: { leaf: script.leaf } });
  const { report, run } = await pinned.run('lead', { input }).finally(() => pinned.close());
  expect(report).toBe((await json('run', 'lead', '--input', 'north=gamma', '--input', 'south=delta')).report);
  expect(report).toContain('DELTA');
  expect(run.usage.calls).toBe(2);
});
