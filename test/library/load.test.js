import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { agent, agentWith, errorsOf, load, skill } from './files.js';

describe('files as people write them', () => {
  test.each([
    'tools: Read, Grep, Agent(a, b)',
    'tools: Read Grep Task(a,b)',
    'tools: "Read,Grep,Agent(a, b),"',
    'tools: [Read, Grep, Agent(a, b)]',
    'tools: ["Read", "Grep", "Agent(a)", "Agent(b)"]',
    'tools:\n- Read\n- Grep\n- Agent(a, b)',
    'tools:\n\t- Read\n\t- Grep\n\t- Agent(a, b)',
    'tools: >\n  Read, Grep,\n  Agent(a, b)',
    'allowed-tools: Read, Grep, Agent(a, b)',
  ])('%j', (tools) => {
    const library = load({ 'a.md': agent('a', tools), 'b.md': agent('b'), 'c.md': agent('c') });
    expect(errorsOf(library)).toEqual([]);
    expect(library.agents.get('a')).toMatchObject({ tools: ['Read', 'Grep', 'Agent'], children: ['a', 'b'] });
  });

  const clean = agent('a', 'tools: Read\nmodel: haiku', 'One.\n\n---\n\nTwo.');
  test.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['a BOM', `\uFEFF${clean}`],
    ['blank lines first', `\n\n${clean}`],
    ['spaces after the fences', clean.replace('---', '--- ').replace('haiku\n---', 'haiku \n---\t')],
    ['a no-break space', clean.replace('tools: ', 'tools:\u00A0')],
    ['no last line end', clean.trimEnd()],
    ['a capitalised model', clean.replace('haiku', 'Haiku')],
  ])('%s', (_, text) => {
    expect(load({ 'a.md': text })).toEqual(load({ 'a.md': clean }));
  });

  test.each([
    'Use this when: the build breaks',
    'Fixes issue #12 and C# code',
    '"Quoted" at first: then not',
    '[draft] *Starts* oddly',
    'Tidies. Examples:\n<example>\nContext: a mess\nuser: "Tidy: now"\nassistant: "Yes"\n<commentary>\nwhy: so\n</commentary>\n</example>',
    'No colon here\nuser: "hello"\nassistant: "hi"',
    'Lists\n\n- one\n- two\n# A heading\nand more',
  ])('the description %j is kept whole', (description) => {
    const library = load({ 'a.md': `---\nname: a\ndescription: ${description}\n# why\ntools: Raed\n---\nBody` });
    expect(library.agents.get('a').description).toBe(description);
    expect(library.problems).toMatchObject([{ line: 4 + description.split('\n').length }]);
  });

  test.each([
    ['>-\n  one\n  two', 'one two'],
    ['|\n  one\n  two', 'one\ntwo'],
    ['one\n  two', 'one two'],
    ['"one\\ntwo"', 'one\ntwo'],
    ['"say "hi" twice"', 'say "hi" twice'],
    ['\n  Use when: ever\n  and always', 'Use when: ever and always'],
    ['\n  Use when: ever', 'Use when: ever'],
  ])('the description %j reads as %j', (written, description) => {
    const library = load({ 'a.md': `---\nname: a\ndescription: ${written}\ntools: []\n---\n` });
    expect(library.agents.get('a')).toMatchObject({ description, tools: [] });
  });

  test('the name in the file counts, and notes are not agents', () => {
    const library = load({
      'other.md': agent('a'),
      'README.md': '# Agents\n```\n---\nname: x\ndescription: y\n---\n```',
      'LICENSE.md': 'MIT',
      'ideas.md': '---\ntitle: Ideas\ndescription: Later\n---\n',
      'rule.md': '---\nA line.\n---\n',
    });
    expect([...library.agents.keys()]).toEqual(['a']);
    expect(library.problems).toEqual([]);
  });

  test('no frontmatter makes loading throw, or a named agent vanish', async () => {
    const keys = 'tools steps input output limits schedule deliver mcpServers skills cache model approve experimental';
    const words = fc.constantFrom('Agent', 'Select', 'as', 'when', 'each', 'cron', 'type', 'url', '{{ x', '__proto__');
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.jsonValue({ maxDepth: 0 }),
        words,
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(words, tie('value'), { maxKeys: 2 }),
      ),
    }));
    const line = fc.oneof(
      fc.string(),
      fc.tuple(fc.constantFrom(...keys.split(' ')), value).map(([key, json]) => `${key}: ${JSON.stringify(json)}`),
    );
    const survives = (lines) => {
      const library = load({ 'a.md': agent('a', lines.join('\n')) });
      return library.agents.has('a') || errorsOf(library).length > 0;
    };
    await fc.assert(fc.property(fc.array(line, { maxLength: 3 }), survives), { seed: 1, numRuns: 1000 });
  });
});

describe('tools', () => {
  test('omitted, they are narrow', () => {
    const omitted = agentWith('model: haiku', { customTools: ['refund'] });
    expect(omitted).toMatchObject({ toolsByOmission: true, delegatesOnlyAsRoot: true });
    expect(omitted.tools.join(' ')).toBe('Read Write Edit MultiEdit Glob Grep LS Skill WebSearch WebFetch Agent');
    expect(agentWith('tools: *').tools).toEqual(omitted.tools);
  });

  test.each([
    ['tools: []', []],
    ['tools:', []],
    ['tools: none', []],
    ['tools: Read, Bash, Task\ndisallowedTools: Bash(git push *), Task', ['Read']],
    ['tools: Read, Edit, MultiEdit\ndisallowedTools: [Edit]', ['Read']],
    ['tools: Read, Write, Bash\npermissionMode: plan', ['Read']],
    ['tools: refund, TodoWrite', ['refund']],
    ['tools: mcp__git, mcp__other__x\nmcpServers:\n  - git: { url: "https://git.test" }', ['mcp__git__*']],
    ['tools: mcp__git__log\ndisallowedTools: mcp__*\nmcpServers: { git: { url: "https://git.test" } }', []],
  ])('%j gives %j', (fields, tools) => {
    expect(agentWith(fields, { customTools: ['refund'] }).tools).toEqual(tools);
  });

  test('what is missing is recorded', () => {
    expect(agentWith('tools: Read, TodoWrite\nskills: far').missingTools).toEqual(['Skill(far)', 'TodoWrite']);
  });
});

test('our own fields', () => {
  const fields = `tools: []
input: { topic: string, count: { type: integer, default: 3 } }
cache: 2h
maxTurns: "7"
handoff: yes
fallbackModel: sonnet, haiku
experimental: { cacheTtl: 1h }
limits: { budget: 0.5 }
schedule: { cron: 0 7 * * 0, timezone: Europe/Paris, input: { topic: tides } }
deliver: [{ telegram: -100123 }, { webhook: HOOK }]`;
  expect(agentWith(fields)).toMatchObject({
    input: { topic: { type: 'string' }, count: { default: 3 } },
    cache: 7200,
    maxTurns: 7,
    handoff: true,
    fallbackModel: ['sonnet', 'haiku'],
    cacheTtl: '1h',
    limits: { budget: 0.5 },
    schedule: [{ cron: '0 7 * * 0', timezone: 'Europe/Paris', input: { topic: 'tides' } }],
    deliver: [
      { channel: 'telegram', to: '-100123' },
      { channel: 'webhook', to: 'HOOK' },
    ],
  });
});

test('steps give an agent its tools and children', () => {
  const steps = `input: { count: integer }
steps:
  - - WebFetch: { url: "https://one.test/{{ prompt }}" }
      optional: true
    - Select: { from: r1, limit: "{{ input.count }}", as: few, when: r1.size > 0 }
  - Task: { subagent_type: b, each: few, prompt: "{{ item.title }}" }`;
  const library = load({ 'a.md': agent('a', steps, '{{ r3 }}'), 'b.md': agent('b'), 'c.md': agent('c') });
  expect(library.problems).toEqual([]);
  const { steps: groups, ...rest } = library.agents.get('a');
  expect(rest).toMatchObject({ tools: ['WebFetch', 'Select', 'Agent'], children: ['b'], toolsByOmission: false });
  expect(groups).toEqual([
    [
      { tool: 'WebFetch', args: { url: 'https://one.test/{{ prompt }}' }, optional: true },
      {
        tool: 'Select',
        args: { from: 'r1', limit: '{{ input.count }}', as: 'few' },
        when: 'r1.size > 0',
        optional: false,
      },
    ],
    [{ tool: 'Agent', args: { subagent_type: 'b', each: 'few', prompt: '{{ item.title }}' }, optional: false }],
  ]);
});

describe('a .claude folder', () => {
  const library = load({
    'CLAUDE.md': 'Delegate. @extra.md `@never.md`\n<!-- private -->\n',
    'extra.md': 'Be brief.',
    'never.md': 'Unseen.',
    'rules/style.md': 'Use metres.',
    'rules/api.md': '---\npaths: [src/**]\n---\nFor code.',
    'agents/one/a.md': agent('a', 'tools: Agent'),
    'agents/two/b.md': agent('b', 'tools: []\nomitClaudeMd: true'),
    'commands/git/ship.md': '---\nargument-hint: [branch] [remote]\n---\n# Ship it\n$ARGUMENTS',
    'commands/README.md': 'Commands.',
    'output-styles/terse.md': agent('terse'),
    'skills/pdf/SKILL.md': skill('when_to_use: For forms.\nuser-invocable: no'),
    'skills/pdf/agents/grader.md': agent('grader'),
    'skills/pdf/fill.py': 'pass',
  });

  test('is one team', () => {
    expect(library.problems).toEqual([]);
    expect(library.agents.get('a').children).toEqual(['a', 'b']);
  });

  test('has skills with their files, and commands as skills', () => {
    expect([...library.skills.values()]).toMatchObject([
      { name: 'git:ship', description: 'Ship it', argumentHint: '[branch] [remote]' },
      { name: 'pdf', description: 'A skill. For forms.', userInvocable: false },
    ]);
    expect(Object.keys(library.skills.get('pdf').files)).toEqual(['agents/grader.md', 'fill.py']);
  });

  test('gives CLAUDE.md, its imports and the rules to all but those that opt out', () => {
    const instructions =
      'Delegate. extra.md `@never.md`\n\nBe brief.\n\nThese rules are for the files that match src/**:\n\nFor code.\n\nUse metres.';
    expect(library.agents.get('a').instructions.replace(/\n{3,}/, '\n\n')).toBe(instructions);
    expect(library.builtIn.get('main').instructions).toContain('Delegate.');
    expect(library.agents.get('b').instructions).toBeUndefined();
  });
});

test("a team's CLAUDE.md is for that team", () => {
  const { agents } = load({ 'CLAUDE.md': 'All.', 'x/CLAUDE.md': 'X.', 'x/a.md': agent('a'), 'xy/b.md': agent('b') });
  expect([...agents.values()].map(({ instructions }) => instructions)).toEqual(['All.\n\nX.', 'All.']);
});
