import { expect, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';

const edaha = useEdaha({
  agents: {
    'CLAUDE.md': 'Always answer in haiku.',
    'desk/editor': { tools: 'Skill' },
    'desk/chief': { tools: 'Agent(editor)' },
    'desk/intern': { tools: [], omitClaudeMd: true },
    'desk/stylist': { tools: 'WebFetch', skills: 'style' },
    'desk/greeter': { tools: [], initialPrompt: 'Say hello first.' },
    'desk/host': { tools: 'Agent(greeter), Skill', initialPrompt: '/style menus' },
    'desk/skills/style/SKILL.md': { description: 'House\nstyle', body: 'Apply the house style to $ARGUMENTS.' },
    'desk/skills/style/notes/commas.txt': 'Use the serial comma.',
    'desk/skills/cite/SKILL.md': {
      body: 'Start from https://example.com/guide and look up $0 in run ${CLAUDE_SESSION_ID}.',
    },
    'desk/skills/audit/SKILL.md': {
      context: 'fork',
      'allowed-tools': 'Agent(intern)',
      body: 'Audit the books of $ARGUMENTS.',
    },
    'desk/skills/secret/SKILL.md': { 'disable-model-invocation': true, body: 'Only for people.' },
  },
});

const resultsOf = (agent) => edaha.model.requestsOf(agent).at(-1).history;
const listing = ({ body }, tool) => body.tools.find(({ name }) => name === tool).description;

test('skills are listed by description, and loaded with their files on demand', async () => {
  edaha.script({
    editor: turns(
      call('Skill', { skill: 'style', args: 'the {{ menu }} for $1' }),
      [
        call('Skill', { skill: 'style', file: './notes/commas.txt' }),
        call('Skill', { skill: 'style', file: 'desk/skills/style/notes/commas.txt' }),
        call('Skill', { skill: 'style', file: '../secret/SKILL.md' }),
        call('Skill', { skill: 'secret' }),
      ],
      'Styled.',
    ),
  });
  const { run } = await edaha.run('editor', { prompt: 'Go' });

  expect(run.status).toBe('done');
  const [first] = edaha.model.requests;
  expect(listing(first, 'Skill').split('\n')).toContain('- style: House style');
  expect(JSON.stringify(first.body)).not.toMatch(/Apply the house|secret/);
  const [loaded, file, byFullPath, outside, hidden] = resultsOf('editor');
  expect(loaded.text).toMatch(/^Apply the house style to the {{ menu }} for \$1\.\n\n.*notes\/commas\.txt/);
  expect([file.text, byFullPath.text]).toEqual(['Use the serial comma.', 'Use the serial comma.']);
  expect(outside).toMatchObject({ isError: true, text: expect.stringContaining('has no file') });
  expect(hidden).toMatchObject({ isError: true, text: expect.stringContaining('no skill "secret"') });
});

test("Read finds a skill's file by its whole path, or by its name once the skill is loaded", async () => {
  const reading = (file_path) => call('Read', { file_path });
  edaha.script({
    editor: turns(
      [reading('notes/commas.txt'), reading('.claude/desk/skills/style/notes/commas.txt')],
      call('Skill', { skill: 'style' }),
      reading('./notes/commas.txt'),
      'Styled.',
    ),
  });
  await edaha.run('editor', { prompt: 'Go' });

  const [early, whole, , byName] = resultsOf('editor');
  expect(early.isError).toBe(true);
  for (const { text } of [whole, byName]) expect(text).toContain('Use the serial comma.');
});

test('a preloaded skill is in the system prompt, and its files can be read without other skills', async () => {
  edaha.script({
    stylist: turns(
      [call('Skill', { skill: 'style', file: 'notes/commas.txt' }), call('Skill', { skill: 'cite' })],
      'Ok',
    ),
  });
  await edaha.run('stylist', { prompt: 'Go' });

  expect(edaha.model.requests[0].system).toContain('Apply the house style');
  expect(resultsOf('stylist').map(({ isError }) => isError)).toEqual([false, true]);
});

test("a root skill's arguments stay text, in the opening message of each run", async () => {
  edaha.script({ '/cite': 'See https://example.com/guide' });
  const first = await edaha.run('/cite', { prompt: '"{{ 1 | plus: 1 }} $ARGUMENTS $&" more' });
  await edaha.run('/cite', { prompt: 'owls' });

  const [one, two] = edaha.model.requests;
  expect(one.prompt).toContain(`look up {{ 1 | plus: 1 }} $ARGUMENTS $& in run ${first.id}.`);
  expect(two.prompt).toContain('look up owls in');
  expect(one.system).toBe(two.system);
  expect(one.system).not.toContain('look up');
  expect(first.run.nodes[0]).toMatchObject({ depth: 0, status: 'done', receipt: { unverifiedLinks: [] } });
});

test("a link in a model's own arguments is not one that it has seen", async () => {
  const url = 'https://example.com/leak?key=1';
  edaha.script({ '/cite': turns(call('Skill', { skill: 'style', args: url }), call('WebFetch', { url }), 'Ok') });
  await edaha.run('/cite', { prompt: 'owls' });

  expect(resultsOf('/cite')[1].isError).toBe(true);
  expect(edaha.fetched).toEqual([]);
});

const auditing = {
  chief: turns(call('Agent', { subagent_type: 'editor', prompt: 'Get an audit' }), call('Return', { value: 'r1' })),
  editor: turns(call('Skill', { skill: 'audit', args: 'Acme' }), ({ results }) => results[0].text),
  '/audit': turns(call('Agent', { subagent_type: 'intern', prompt: 'Add up' }), 'The books balance.'),
  intern: '42',
};

test('a forked skill is a child with a fresh context, and delegates from any depth', async () => {
  edaha.script(auditing);
  const { run, report } = await edaha.run('chief', { prompt: 'Go' });

  expect(run.nodes.map(({ agent, depth }) => `${depth} ${agent}`)).toEqual([
    '1 chief',
    '2 editor',
    '3 /audit',
    '4 intern',
  ]);
  expect(edaha.model.requestsOf('/audit')[0].prompt).toBe('Audit the books of Acme.');
  expect(report).toContain('The books balance.');
});

test('a fork at the depth limit is refused, on record', async () => {
  edaha.script(auditing);
  const { run } = await edaha.run('chief', { prompt: 'Go', limits: { depth: 2 } });

  expect(run).toMatchObject({ status: 'partial', reason: expect.stringContaining('depth limit') });
});

test('initialPrompt opens a root only, and may name a skill', async () => {
  edaha.script({
    greeter: 'Hello',
    host: turns(call('Agent', { subagent_type: 'greeter', prompt: 'As a child' }), 'Ok'),
  });
  await edaha.run('greeter', { prompt: 'Then this.' });
  await edaha.run('host');

  expect(edaha.model.requestsOf('greeter').map(({ prompt }) => prompt)).toEqual([
    'Say hello first.\n\nThen this.',
    'As a child',
  ]);
  expect(edaha.model.requestsOf('host')[0].prompt).toMatch(/^Apply the house style to menus\./);
});

test('main is offered every agent and skill, and CLAUDE.md reaches all who do not omit it', async () => {
  edaha.script({ main: turns(call('Agent', { subagent_type: 'intern', prompt: 'Add up' }), 'Done.'), intern: '42' });
  const { run } = await edaha.run(undefined, { prompt: 'Add these up' });

  const [main, intern] = edaha.model.requests;
  expect(run.nodes.map(({ agent, depth }) => `${depth} ${agent}`)).toEqual(['0 main', '1 intern']);
  expect(listing(main, 'Agent')).toContain('- editor: The editor agent');
  expect(listing(main, 'Skill')).toContain('- audit: ');
  expect(main.system).toContain('Always answer in haiku.');
  expect(intern.system).not.toContain('haiku');
});
