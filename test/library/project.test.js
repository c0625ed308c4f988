import { expect, test } from 'vitest';
import { agent, agentWith, errorsOf, load, skill } from './files.js';

const servers = (defined) => JSON.stringify({ mcpServers: defined });
const shop = { type: 'http', url: 'https://shop.example.com/mcp' };
const messagesOf = ({ problems }) => problems.map(({ file, line, message }) => `${file}:${line} ${message}`).join('\n');

test('a server in .mcp.json goes only to the files that name it or one of its tools', () => {
  const library = load({
    '.mcp.json': servers({ shop, 'my.desk': { url: 'https://desk.example.com' }, local: { command: 'npx' } }),
    't/.mcp.json': JSON.stringify({ shop: { url: 'https://near.example.com' } }),
    't/near.md': agent('near', 'tools: mcp__shop'),
    'u/named.md': agent('named', 'mcpServers: [shop]'),
    'u/tool.md': agent('tool', 'tools: mcp__my_desk__find, mcp__local__run'),
    'u/plain.md': agent('plain', ''),
  });
  const urlsOf = (name) => library.agents.get(name).mcpServers.map(({ url }) => url);

  expect(['near', 'named', 'tool', 'plain'].map(urlsOf)).toEqual([
    ['https://near.example.com'],
    [shop.url],
    ['https://desk.example.com'],
    [],
  ]);
  expect(library.agents.get('tool').missingTools).toEqual(['mcp__local__run']);
  expect(messagesOf(library)).toContain('"local" uses stdio');
});

test('a .mcp.json that cannot be read is a warning, and none is ever shown to a model', () => {
  const library = load({
    '.mcp.json': '{"key": "hush",}',
    'CLAUDE.md': '@.mcp.json',
    'SKILL.md': skill('name: s'),
    'a.md': agent('a'),
  });

  expect(errorsOf(library)).toEqual([]);
  expect(messagesOf(library)).toContain('.mcp.json:1 Its servers are missing');
  expect(JSON.stringify([...library.agents.values(), ...library.skills.values()])).not.toContain('hush');
});

test.each(['approve', 'disallowedTools'])("a slip in a server's name under %s is an error", (key) => {
  const library = load({
    '.mcp.json': servers({ shop }),
    'a.md': agent('a', `tools: mcp__shop\n${key}: mcp__shopp__pay`),
  });
  expect(errorsOf(library)).toMatchObject([{ line: 5, message: expect.stringContaining('the server "shop"') }]);
});

test("a restriction holds for an MCP tool by its server's own spelling", () => {
  expect(agentWith('disallowedTools: mcp__shop__orders.cancel').disallowedTools).toEqual(['mcp__shop__orders_cancel']);
});

test('an import that is not found is a warning on its line', () => {
  const library = load({
    'CLAUDE.md': '<!-- @old.md -->\n@規約.md and `@code.md`\n\nSee @docs/gone.md and @~/mine.md, or ask me@example.md',
    '規約.md': 'Be brief.',
    'a.md': agent('a'),
  });

  expect(library.agents.get('a').instructions).toContain('Be brief.');
  expect(messagesOf(library).match(/^\S+ \S+/gm)).toEqual(['CLAUDE.md:4 @docs/gone.md', 'CLAUDE.md:4 @~/mine.md']);
});

test('a skill cannot start a child that it or its agent disallows', () => {
  const { skills } = load({
    'a.md': agent('a', 'tools: Agent(b)\ndisallowedTools: Agent(b)'),
    'b.md': agent('b'),
    'skills/own/SKILL.md': skill('disallowed-tools: Agent(b)'),
    'skills/hosted/SKILL.md': skill('agent: a'),
  });
  expect(['own', 'hosted'].map((name) => skills.get(name).definition.children)).toEqual([['a'], []]);
});

test('a skill reaches the stock agents that it asks for', () => {
  const library = load({ 'skills/s/SKILL.md': skill('', 'Plan well. Call Task with subagent_type: "Explore".') });
  expect(library.skills.get('s').definition.children).toEqual(['Explore']);
});

test.each([
  ['tools: Read\nmotto: Ship it: today', ['Read']],
  ['tools: Read\nauthor: @someone', ['Read']],
  ['tools: Read\nusage: [file] [more]', ['Read']],
  ['tools: Read, Bash(git log: *) # never Write', ['Read', 'Bash']],
  ['tools: "Read", "Grep"', ['Read', 'Grep']],
])('a line that YAML refuses does not stop %j', (fields, tools) => {
  expect(agentWith(fields).tools).toEqual(tools);
});
