import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { hasDefinitions, readFolder } from '../../src/library/folder.ts';
import { loadLibrary } from '../../src/library/load.ts';
import { verdictOn } from '../../src/library/matching.ts';
import { agent, skill } from './files.js';

function folderOf(files, links = {}) {
  const top = mkdtempSync(join(tmpdir(), 'edaha-folder-'));
  onTestFinished(() => rmSync(top, { recursive: true }));
  const made = (path) => (mkdirSync(dirname(join(top, path)), { recursive: true }), join(top, path));
  for (const [path, content] of Object.entries(files)) writeFileSync(made(path), content);
  for (const [path, target] of Object.entries(links)) symlinkSync(join(top, target), made(path));
  return top;
}

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']));
const pathsIn = (dir) => [...readFolder(dir).keys()].toSorted((a, b) => a.localeCompare(b));

test("it takes Markdown and skills' text files, and nothing hidden", () => {
  const taken = ['t/a.md', 't/skills/s/data/x.csv', 't/skills/s/SKILL.md', 't/skills/s/x.j2', 'u/.claude/agents/b.md'];
  const left = ['t/tools/x.ts', 't/skills/s/.env', 't/._a.md', '.git/x.md', 'node_modules/x.md'];
  expect(pathsIn(folderOf(empty(...taken, ...left)))).toEqual(taken);
});

test.each(['', '.claude', '.claude/agents'])('a project is found from "%s"', (dir) => {
  const top = folderOf({
    ...empty('p/.claude/agents/a.md', 'p/.claude/worktrees/w/b.md', 'p/README.md'),
    'p/CLAUDE.md': '@docs/style.md @../outside.md',
    'p/docs/style.md': 'Style.',
    'p/.claude/CLAUDE.md': 'Inner. @../docs/style.md @..\\docs\\tone.md',
    'p/docs/tone.md': 'Tone.',
    'p/.mcp.json': '{}',
    'outside.md': 'Private.',
  });
  expect(Object.fromEntries(readFolder(join(top, 'p', dir)))).toEqual({
    '.outer/.mcp.json': '{}',
    '.outer/CLAUDE.md': 'docs/style.md @../outside.md\n\nStyle.',
    'CLAUDE.md': 'Inner. ../docs/style.md ..\\docs\\tone.md\n\nTone.',
    'agents/a.md': '',
  });
});

test("the project's own files apply, and are blamed by their real paths and lines", () => {
  const top = folderOf({
    '.claude/agents/a.md': agent('a', 'tools: mcp__shop'),
    '.claude/CLAUDE.md': 'Inner.',
    'CLAUDE.md': 'Outer.\r\n<!-- a\r\nnote -->\r\n@gone.md',
    '.mcp.json': '{"shop": {"url": "https://example.com"}}',
  });
  const { agents, problems } = loadLibrary(readFolder(top));

  expect(agents.get('a')).toMatchObject({ instructions: 'Outer.\n@gone.md\n\nInner.', tools: ['mcp__shop__*'] });
  expect(problems).toMatchObject([{ file: '../CLAUDE.md', line: 4 }]);
});

test('links are followed, but not in circles, upwards or to other kinds of file', () => {
  const top = folderOf(empty('in/t/a.md', 'in/t/skills/s/SKILL.md', 'out/b.md', 'key', 'above.md'), {
    'in/again': 'in/t',
    'in/u/skills/s': 'in/t/skills/s',
    'in/shared': 'out',
    'out/back': 'in',
    'in/up': '.',
    'in/c.md': 'out/b.md',
    'in/key.md': 'key',
    'in/gone.md': 'nowhere',
  });
  expect(pathsIn(join(top, 'in'))).toEqual([
    'c.md',
    'shared/b.md',
    't/a.md',
    't/skills/s/SKILL.md',
    'u/skills/s/SKILL.md',
  ]);
});

test('UTF-16 reads as UTF-8 does', () => {
  expect(readFolder(folderOf({ 'a.md': Buffer.from('\uFEFF枝葉', 'utf16le') })).get('a.md')).toBe('枝葉');
});

test('a missing folder and a huge file are refused by name', () => {
  const huge = 'x'.repeat(5_000_000);
  expect(() => readFolder(join(folderOf({}), 'none'))).toThrow(/There is no folder .*none/);
  expect(() => readFolder(folderOf({ 'a.md': huge }))).toThrow(/a.md is over 4 MB/);
  expect(readFolder(folderOf({ 's/SKILL.md': '', 's/x.csv': huge })).get('s/x.csv')).toMatch(/not loaded/);
});

const SETTINGS = JSON.stringify({
  env: { TOKEN: 'sk-env' },
  apiKeyHelper: 'echo sk-helper',
  permissions: { deny: ['Read(private.md)'], allow: ['Bash(curl -u sk-allow *)', 'mcp__shop'] },
  hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'check sk-hook' }] }] },
});

test.each(['p/.claude', 'p/agents', 'p/agents/team'])(
  "%s takes the project's rules, and none of its secrets",
  (dir) => {
    const top = folderOf({
      'p/.claude/settings.local.json': SETTINGS,
      'p/agents/team/a.md': agent('a'),
      'p/CLAUDE.md': 'Delegate. @private.md',
      'p/private.md': 'sk-import',
    });
    const files = readFolder(join(top, dir));
    const { rules, builtIn } = loadLibrary(files);

    expect([...files.values()].join()).not.toContain('sk-');
    expect([...new Set(rules.map(({ written }) => written))]).toEqual([
      'Read(private.md)',
      'mcp__shop__*',
      'a PreToolUse hook',
    ]);
    expect(builtIn.get('main').instructions).toBe('Delegate. @private.md');
    // A Worker reads the same files again, as a folder of their own.
    expect(readFolder(folderOf(Object.fromEntries(files)))).toEqual(files);
  },
);

test('a project with a CLAUDE.md alone gives main that and the stock agents, and is not searched', () => {
  const top = folderOf({
    'CLAUDE.md': 'Delegate.',
    'docs/a.md': agent('a'),
    'agents/bot.py': '',
    'agents/README.md': 'Bots',
  });
  const { agents, builtIn } = loadLibrary(readFolder(join(top, '.claude')));

  expect(agents.size).toBe(0);
  expect(builtIn.get('main')).toMatchObject({
    instructions: 'Delegate.',
    children: ['general-purpose', 'Explore', 'Plan'],
  });
  expect(['agents', 'docs', 'none'].map((dir) => hasDefinitions(join(top, dir)))).toEqual([false, true, false]);
  expect(loadLibrary(readFolder(join(top, 'docs'))).agents.get('a').instructions).toBeUndefined();
});

test("a rule with a project's full path holds for its files, and settings that cannot be opened are refused", () => {
  const top = folderOf({ 'agents/a.md': agent('a'), '.claude/CLAUDE.md': '' });
  writeFileSync(
    join(top, '.claude/settings.json'),
    JSON.stringify({ permissions: { deny: [`Read(/${top}/keys/*)`] } }),
  );
  expect(loadLibrary(readFolder(join(top, 'agents'))).rules.map(({ pattern }) => pattern)).toContain('/keys/*');

  symlinkSync(join(top, 'nowhere'), join(top, '.claude/settings.local.json'));
  expect(() => readFolder(join(top, 'agents'))).toThrow(/permissions in .*settings.local.json cannot be read/);
});

test("the current project's settings hold for agents from elsewhere, and another program's are left alone", () => {
  const top = folderOf({
    'shop/.claude/settings.json': SETTINGS,
    'teams/a.md': agent('a'),
    'teams/settings.json': '[1]',
  });
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(join(top, 'shop'));
  onTestFinished(() => cwd.mockRestore());
  const files = readFolder(join(top, 'teams'));

  expect(loadLibrary(files).rules[0]).toMatchObject({ written: 'Read(private.md)', origin: '.claude/settings.json' });
  expect(files.has('settings.json')).toBe(false);
});

test.each([
  [{ sandbox: { filesystem: { denyRead: ['~/', '/'], allowRead: ['.'] } } }, []],
  [{ permissions: { deny: ['Read(~/**)', 'Read(~)', 'Read(~/keys/**)', 'Read(~/.claude/**)'] } }, []],
  [{ permissions: { deny: ['Read(~/shop/keys/**)'] } }, ['keys/a']],
  [{ permissions: { deny: ['Read(~/**/*.pem)'] } }, ['b.pem']],
  [{ sandbox: { filesystem: { denyRead: ['HOME/shop/keys'] } } }, ['keys/a']],
  [{ sandbox: { filesystem: { denyRead: ['/HOME/shop/keys', '~/shop/b.pem'] } } }, ['keys/a', 'b.pem']],
])('in a project in the home folder, %j hides %j', (settings, hidden) => {
  const home = folderOf({ 'shop/agents/a.md': agent('a'), 'shop/.claude/CLAUDE.md': '' });
  vi.stubEnv('HOME', home);
  onTestFinished(() => vi.unstubAllEnvs());
  writeFileSync(join(home, 'shop/.claude/settings.json'), JSON.stringify(settings).replace('HOME', home));
  const files = readFolder(join(home, 'shop/agents'));
  const { rules } = loadLibrary(readFolder(folderOf(Object.fromEntries(files))));

  const paths = ['keys/a', 'app/keys/a', 'b.pem', '.claude/skills/s/ref.md'];
  expect(paths.filter((path) => verdictOn(rules, { tool: 'Bash', on: 'read', names: [path] }))).toEqual(hidden);
});

test("under the project's dontAsk, the agents folder's allow counts", () => {
  const top = folderOf({
    '.claude/settings.json': '{"permissions": {"defaultMode": "dontAsk"}}',
    'agents/settings.json': '{"permissions": {"allow": ["Edit(docs/**)"]}}',
    'agents/a.md': agent('a'),
  });
  const { rules } = loadLibrary(readFolder(join(top, 'agents')));
  const effectOn = (path) => verdictOn(rules, { tool: 'Write', on: 'write', names: [path] })?.effect;

  expect(['docs/a.md', 'a.md'].map(effectOn)).toEqual([undefined, 'deny']);
});

test("a skill's text files of any kind are loaded, and the others are named", () => {
  const files = readFolder(
    folderOf({
      'skills/s/SKILL.md': skill(),
      'skills/s/mail.j2': 'Dear',
      'skills/s/logo.png': 'PNG\0',
      'skills/s/server.pem': 'sk-key',
    }),
  );
  const { skills, problems } = loadLibrary(files);

  expect(skills.get('s').files['mail.j2']).toBe('Dear');
  expect([...files.values()].join()).not.toContain('sk-key');
  expect(problems).toMatchObject([{ severity: 'warning', message: expect.stringMatching(/logo.png.*server.pem/) }]);
});

test.each(['.claude', 'agents'])('with %s, CLAUDE.local.md follows CLAUDE.md, and is not deployed', (dir) => {
  const top = folderOf({ [`${dir}/a.md`]: agent('a'), 'CLAUDE.md': 'Ours.', 'CLAUDE.local.md': 'Mine.' });
  expect(loadLibrary(readFolder(join(top, dir))).builtIn.get('main').instructions).toBe('Ours.\n\nMine.');
  expect([...readFolder(join(top, dir), { isShared: true }).values()].join()).not.toContain('Mine.');
});
