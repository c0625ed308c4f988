import { describe, expect, test } from 'vitest';
import { folded } from '../../src/library/fold.ts';
import { verdictOn } from '../../src/library/matching.ts';
import { blockingProblems, reachedWarnings } from '../../src/library/reach.ts';
import { machineNamesOf } from '../../src/library/rules.ts';
import { agent, agentWith, errorsOf, load, skill } from './files.js';

const project = (settings, fields = 'tools: Read, Write, Bash, WebFetch, WebSearch', more = {}) =>
  load({
    'settings.json': typeof settings === 'string' ? settings : JSON.stringify(settings),
    'agents/a.md': agent('a', fields),
    ...more,
  });

const TOOL_FOR = { read: 'Read', write: 'Write', command: 'Bash', domain: 'WebFetch' };
const effectOf = (library, on, name) =>
  verdictOn([...library.rules, ...(library.agents.get('a').rules ?? [])], {
    tool: TOOL_FOR[on] ?? name,
    on,
    names: [name],
  })?.effect;

test.each([
  ['Read(.env)', 'read', ['.env', 'app/.env', '.ENV'], ['.env.example']],
  ['Read(./.env.*)', 'read', ['.env.local'], ['.env']],
  ['Read(/src/*.ts)', 'read', ['src/a.ts'], ['lib/src/a.ts', 'src/b/a.ts']],
  ['Read(secrets/**)', 'read', ['secrets/a', 'app/secrets/b/c'], ['secrets.md']],
  ['Read(secrets)', 'write', ['secrets/a'], ['a']],
  ['Read(~/.claude/**, .env)', 'read', ['.env'], ['.claude/a.md']],
  ['Read(//bin/**)', 'read', [], ['bin/a']],
  ['Edit(app/[id]/page.tsx)', 'write', ['app/[id]/page.tsx'], ['app/id/page.tsx']],
  ['Edit(app/[[...all]]/**)', 'write', ['app/[[...all]]/a'], ['app/b/a']],
  ['Read(*.[ch])', 'read', ['a.c'], ['a.o']],
  ['Read(//**/*.{pem,key})', 'read', ['a.pem', 'b/c.key'], ['a.pub']],
  ['Read(config\\prod.yml)', 'read', ['config/prod.yml'], ['prod.yml']],
  ['Read(../**)', 'read', [], ['a']],
  ['Write(*.lock)', 'write', ['a/yarn.lock'], ['a.md']],
  ['Edit', 'write', ['a', 'b/c'], []],
  ['Bash(ls:*)', 'command', ['ls', 'ls -l'], ['lsof']],
  ['Bash(ls*)', 'command', ['lsof'], ['als']],
  ['Bash(timeout:*)', 'command', ['timeout 1 ls'], ['ls']],
  ['Bash(command:rm *)', 'command', ['rm a'], ['rmdir a']],
  ['Bash(grep "a  b" * c)', 'command', ['grep a b x y c'], ['grep a b c d']],
  ['Bash(awk -F, *)', 'command', ['awk -F, x'], ['ls']],
  ['Bash(rm:*, mv *)', 'command', ['rm a', 'mv a b'], ['ls']],
  ['WebFetch(domain:Example.*)', 'domain', ['example.org', 'example.org.'], ['example.evil.com']],
  ['WebFetch(domain:*.example.com)', 'domain', ['a.b.example.com'], ['example.com', 'notexample.com']],
  ['mcp__shop', 'tool', ['mcp__shop__order'], ['mcp__shopping__order']],
  ['mcp__*__delete_*', 'tool', ['mcp__shop__delete_all'], ['mcp__shop__order']],
  ['*', 'tool', ['Bash'], ['Return']],
])('deny: %s', (rule, on, denied, free) => {
  const library = project({ permissions: { deny: [rule] } });
  expect(errorsOf(library)).toEqual([]);
  expect([...denied, ...free].filter((name) => effectOf(library, on, name) === 'deny')).toEqual(denied);
});

test.each([
  ['{"env": {"KEY": sk-secret}}', /not valid JSON/],
  ['{"permissions": {"deny": "Bash"}}', /permissions.deny/],
  ['{"permission": {"deny": ["Bash"]}}', /Did you mean "permissions"/],
  ['{"permissions": {"Deny": ["Bash"]}}', /Did you mean "deny"/],
  ['{"deny": ["Bash"]}', /belongs under "permissions"/],
  ['{"permissions": {"deny": ["read(.env)"]}}', /Write "Read"/],
  ['{"permissions": {"deny": ["Read(.env"]}}', /write Tool or Tool\(pattern\)/],
  ['{"permissions": {"ask": ["WebSearch(cats)"]}}', /cannot be enforced/],
  ['{"permissions": {"deny": ["WebFetch(https://example.com/admin)"]}}', /domain:example.com/],
  ['{"hooks": {"PreToolUse": [{"matcher": "Bash("}]}}', /hook cannot be read/],
])('the settings %s stop every run', (text, message) => {
  for (const root of ['a', 'main']) {
    const problems = blockingProblems(project(text), root);
    expect(problems).toMatchObject([{ file: 'settings.json', message: expect.stringMatching(message) }]);
    expect(problems[0].message).not.toContain('sk-secret');
  }
});

test("a rule on a path of the machine knows its files by their machine's names", () => {
  const library = project({ permissions: { deny: ['Read(~/.ssh/**)', 'Read(//etc/**)'] } });
  const isDenied = (file) => machineNamesOf(file, '/home/ann').some((name) => effectOf(library, 'read', name));

  expect(['/home/ann/.ssh/id', '/etc/hosts', '/home/ann/etc/a', '/srv/.ssh/id'].map(isDenied)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test('rules for tools that are not here, and any under allow, stop nothing', () => {
  const permissions = { deny: ['PowerShell(Remove-Item *)', 'TodoWrite'], allow: ['bash(ls', 'mcp__*'] };
  expect(project({ permissions }, 'tools: []')).toMatchObject({ problems: [], rules: [] });
});

describe('defaultMode', () => {
  test('plan holds for every agent that sets no mode', () => {
    const library = project({ permissions: { defaultMode: 'plan' } });
    expect(library.agents.get('a').tools).toEqual(['Read', 'WebFetch', 'WebSearch']);
    expect(library.builtIn.get('main').tools).not.toContain('Write');
  });

  test('dontAsk denies what allow leaves out', () => {
    const library = project({ permissions: { defaultMode: 'dontAsk', allow: ['Edit(docs/**)', 'Bash(jq *)'] } });
    expect(library.agents.get('a').tools).toEqual(['Read', 'Write', 'Bash']);
    expect(['docs/a', 'a'].map((path) => effectOf(library, 'write', path))).toEqual([undefined, 'deny']);
    expect(['jq .', 'ls', 'rm a'].map((line) => effectOf(library, 'command', line))).toEqual([
      undefined,
      undefined,
      'deny',
    ]);
  });

  test('bypassPermissions is not taken from settings, which can forbid it', () => {
    const modeOf = (permissions, fields) => project({ permissions }, fields).agents.get('a').permissionMode;
    expect(modeOf({ defaultMode: 'bypassPermissions' })).toBe('default');
    expect(modeOf({ disableBypassPermissionsMode: 'disable' }, 'permissionMode: bypassPermissions')).toBe('default');
  });
});

test('hooks ask for what they match, in settings or a plugin, until they are turned off', () => {
  const hooks = { PreToolUse: [{ matcher: 'mcp__shop__.*' }, { matcher: 'Bash', hooks: [{ if: 'Bash(rm *)' }] }] };
  const library = project({ hooks }, undefined, {
    'hooks/hooks.json': '{"hooks": {"PreToolUse": [{"matcher": "Write"}]}}',
  });
  const asking = ['mcp__shop__order', 'Write', 'Bash', 'Read'].filter((tool) => effectOf(library, 'tool', tool));

  expect(asking).toEqual(['mcp__shop__order', 'Write']);
  expect(effectOf(library, 'command', 'rm a')).toBe('ask');
  expect(reachedWarnings(library, 'a').map(({ file }) => file)).toContain('settings.json');
  expect(project({ hooks }, undefined, { 'settings.local.json': '{"disableAllHooks": true}' }).rules).toEqual([]);
});

test("a team's own settings are for that team", () => {
  const { agents, rules } = load({
    'x/.claude/settings.json': '{"permissions": {"deny": ["Bash"]}}',
    'x/.claude/agents/a.md': agent('a', 'tools: Bash'),
    'y/b.md': agent('b', 'tools: Bash'),
  });
  expect([agents.get('a').tools, agents.get('b').tools, rules]).toEqual([[], ['Bash'], []]);
});

test('a denied file is not imported, and a denied skill is not preloaded', () => {
  const more = {
    'CLAUDE.md': '@private.md @open.md',
    'private.md': 'PRIVATE',
    'open.md': 'Open',
    'skills/s/SKILL.md': skill(),
  };
  const library = project({ permissions: { deny: ['Read(.claude/private.md)', 'Skill(s)'] } }, 'skills: s', more);
  expect(library.agents.get('a')).toMatchObject({ instructions: '@private.md open.md\n\nOpen', preloadedSkills: [] });
});

test.each([
  ['its own pattern', {}, 'Write(docs/**)', /rules differ/],
  ['a rule on starting it', { permissions: { ask: ['Agent(b)'] } }, 'Write', /needs approval/],
])('a child with %s is not folded', (_what, settings, tools, cause) => {
  const library = project(settings, 'tools: Write, Agent(b)', { 'agents/b.md': agent('b', `tools: ${tools}`) });
  expect(() => folded(library, 'a', ['b'])).toThrow(cause);
});

test("a skill's tools are all that it has, and another program's restriction is an error", () => {
  const { skills } = load({ 'skills/s/SKILL.md': skill('tools: Read, Grep') });
  expect(skills.get('s').definition.tools).toEqual(['Read', 'Grep', 'Skill', 'AskUserQuestion']);
  for (const field of ['readonly: true', 'permission: { edit: deny }', 'blockedTools: Bash', 'hook: {}'])
    expect(errorsOf(load({ 'a.md': agent('a', field) }))).toHaveLength(1);
});

test.each(['BST', 'EST', 'Japan', '+09:00', 'Europe/Nowhere'])('%s is no time zone', (zone) => {
  const library = load({ 'a.md': agent('a', `tools: []\nschedule: { cron: "0 7 * * *", timezone: "${zone}" }`) });
  expect(errorsOf(library)).toMatchObject([{ message: expect.stringContaining('such as Europe/London or UTC') }]);
});

test('a long number in frontmatter keeps its digits', () => {
  const id = '1234567890123456789';
  const { input, schedule, steps, deliver } = agentWith(`input: { id: { type: integer, default: ${id} } }
schedule: { cron: "0 7 * * *", timezone: America/Argentina/Salta, input: { id: -${id} } }
deliver: { discord: ${id} }
steps:
  - Select: { from: input, where: { id: ${id}, size: 12 } }`);

  expect([input.id.default, schedule[0].input.id, deliver[0].to]).toEqual([id, `-${id}`, id]);
  expect(steps[0][0].args.where).toEqual({ id, size: 12 });
});

test('a child that preloads a restricting skill is not folded, so its caller keeps its tools', () => {
  const library = project({}, 'tools: Write, Agent(b)', {
    'agents/b.md': agent('b', 'tools: Read\nskills: look'),
    'skills/look/SKILL.md': skill('disallowed-tools: Write'),
  });
  expect(() => folded(library, 'a', ['b'])).toThrow(/rules differ/);
});

test('a fold brings no child that the caller disallows', () => {
  const library = project({}, 'tools: Agent(b)\ndisallowedTools: Agent(c)', {
    'agents/b.md': agent('b', 'tools: Agent(c, d)'),
    'agents/c.md': agent('c'),
    'agents/d.md': agent('d'),
  });
  expect(folded(library, 'a', ['b']).library.agents.get('a').children).toEqual(['d']);
});
