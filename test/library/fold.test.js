import { expect, test } from 'vitest';
import { folded } from '../../src/library/fold.ts';
import { loadLibrary } from '../../src/library/load.ts';

const file = (name, fields) => [
  `${name}.md`,
  `---\nname: ${name}\ndescription: Does ${name}.\n${fields}\n---\nRules of ${name}.`,
];
const load = (agents) =>
  loadLibrary(new Map(Object.entries(agents).map(([name, fields]) => file(name, fields))), {
    customTools: ['find', 'track', 'refund'],
  });

const SHOP = { desk: 'tools: Agent(a, b)', a: 'tools: find, refund\napprove: refund', b: 'tools: find, track' };

test('a caller takes the prompt, tools and approvals of the agent folded into it, and no file changes', () => {
  const library = load(SHOP);
  const desk = folded(library, 'desk', ['a']).library.agents.get('desk');
  expect(desk).toMatchObject({ tools: ['Agent', 'find', 'refund'], children: ['b'], approve: ['refund'] });
  expect(desk.instructions).toContain('Rules of a.');
  expect(library.agents.get('desk').children).toEqual(['a', 'b']);
});

test("it warns of a tool that overlaps another child's job, and only then", () => {
  expect(folded(load(SHOP), 'desk', ['a']).warnings).toEqual([
    expect.stringContaining('gives desk find, which b also has'),
  ]);
  expect(folded(load({ ...SHOP, a: 'tools: refund, Read' }), 'desk', ['a']).warnings).toEqual([]);
});

test('fold: true lasts, and check gives the same warning', () => {
  const library = load({ ...SHOP, a: `${SHOP.a}\nfold: true` });
  expect(folded(library, 'desk', []).library.agents.get('desk').children).toEqual(['b']);
  expect(library.problems).toMatchObject([
    { file: 'a.md', line: 6, severity: 'warning', message: expect.stringContaining('which b also has') },
  ]);
  expect(folded(library, 'main', []).library.builtIn.get('main').tools).not.toContain('refund');
});

test('the children of a folded agent pass to its caller, and fold in their turn, cycles and all', () => {
  const library = load({
    top: 'tools: Agent(mid)',
    mid: 'tools: Agent(low, top, side)',
    low: 'tools: Agent(mid), find',
    side: 'tools: []',
  });
  expect(folded(library, 'top', ['mid', 'low']).library.agents.get('top')).toMatchObject({
    children: ['side'],
    tools: ['Agent', 'find'],
  });
});

test('an agent that delegates only as a root gains nothing below the root', () => {
  const library = load({ desk: 'tools: Agent(a, open)', a: 'tools: refund', open: '' });
  expect(folded(library, 'desk', ['a']).library.agents.get('open').tools).not.toContain('refund');
});

test('a WebFetch that came by omission stays narrow', () => {
  const library = load({ desk: 'tools: Agent(a)', a: '' });
  expect(folded(library, 'desk', ['a']).library.agents.get('desk').toolsByOmission).toBe(true);
});

test.each([
  ['an unknown agent', {}, 'aa', /Cannot fold "aa"/],
  ['one out of reach', { c: 'tools: []' }, 'c', /any agent that desk reaches/],
  ['steps', { a: 'steps: [{Return: {template: x}}]' }, 'a', /it is steps/],
  ['one whose file would go unchecked', { a: 'tools: Write\nproduces: [a.md]' }, 'a', /check that it produces a.md/],
  ['a handoff', { a: 'tools: []\nhandoff: true' }, 'a', /speak to the person/],
  [
    'into a caller that would waive its approvals',
    { desk: `${SHOP.desk}\npermissionMode: bypassPermissions` },
    'a',
    /permission modes differ/,
  ],
  [
    'into a caller that disallows its tool',
    { desk: `${SHOP.desk}\ndisallowedTools: refund` },
    'a',
    /desk disallows refund/,
  ],
  [
    'a confined fetcher into an open one',
    { desk: 'tools: Agent(a), WebFetch', a: 'tools: WebFetch(domain:example.com)' },
    'a',
    /a may fetch only from some domains, and desk from any/,
  ],
  [
    'an open fetcher into a confined one',
    { desk: 'tools: Agent(a), WebFetch(domain:example.com)', a: 'tools: WebFetch' },
    'a',
    /desk may fetch only from some domains, and a from any/,
  ],
  [
    'one that would take an MCP tool from its caller',
    {
      desk: 'tools: Agent(a), mcp__crm__*\nmcpServers: [{crm: {type: http, url: "https://example.com/mcp"}}]',
      a: 'tools: find\ndisallowedTools: mcp__crm__erase',
    },
    'a',
    /a disallows mcp__crm__erase, which desk may use/,
  ],
])('it refuses to fold %s', (_, changes, name, message) => {
  expect(() => folded(load({ ...SHOP, ...changes }), 'desk', [name])).toThrow(message);
});
