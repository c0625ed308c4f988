import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readInputs } from '../../src/cli/inputs.ts';
import { answerFrom } from '../../src/cli/live/questions.ts';
import { chooseRoot, remoteRoster } from '../../src/cli/root.ts';
import { readUploads } from '../../src/cli/uploads.ts';
import { project } from './project.js';

describe('inputs', () => {
  const fields = {
    code: { type: 'string' },
    count: { type: 'integer' },
    share: { type: 'number' },
    loud: { default: false },
    words: { type: 'array', items: { type: 'string' } },
    sizes: { type: 'array', default: [1] },
    places: { type: 'array', items: { type: 'object' } },
    since: { type: ['string', 'null'] },
  };

  test.each([
    [['code=0042'], { code: '0042' }],
    [['code=a=b, [c]'], { code: 'a=b, [c]' }],
    [['count=１２', 'share=.5', 'loud=True'], { count: 12, share: 0.5, loud: true }],
    [['words=2020, tea', 'words=["a,b"]'], { words: ['2020', 'tea', 'a,b'] }],
    [['words=', 'sizes=1,2'], { words: [], sizes: [1, 2] }],
    [['places={"a":1,"b":2}', 'places={"a":3}'], { places: [{ a: 1, b: 2 }, { a: 3 }] }],
    [['since=null'], { since: null }],
    [
      ['count=1234567890123456789', 'share=-9007199254740993'],
      { count: '1234567890123456789', share: '-9007199254740993' },
    ],
    [
      ['sizes=9007199254740993,2', 'places={"id":1234567890123456789}'],
      { sizes: ['9007199254740993', 2], places: [{ id: '1234567890123456789' }] },
    ],
  ])('%j', (pairs, input) => expect(readInputs(pairs, fields)).toEqual(input));

  test.each([
    [['count=1.5'], 'count takes a value of type integer, not "1.5"'],
    [['count='], 'count takes a value of type integer'],
    [['share=0,50'], 'share takes a value of type number, not "0,50"'],
    [['words=[oops'], 'words is not valid JSON'],
    [['cuont=1'], 'Did you mean "count"?'],
    [['count'], 'takes NAME=VALUE'],
    [['count=1', 'count=2'], 'given twice'],
  ])('%j is refused', (pairs, message) => expect(() => readInputs(pairs, fields)).toThrow(message));
});

describe('the root', () => {
  const input = { rounds: { type: 'integer' } };
  const roster = remoteRoster({ agents: [{ name: 'daily-digest', input: {} }], skills: [{ name: 'research', input }] });

  test("a server's skill has its inputs read by type", () =>
    expect(readInputs(['rounds=2'], chooseRoot(['/research'], roster).fields)).toEqual({ rounds: 2 }));

  test.each([
    [['daily-digest'], 'daily-digest', ''],
    [['daily-digest', 'on', 'tea'], 'daily-digest', 'on tea'],
    [['/research', 'tea'], '/research', 'tea'],
    [['/research green tea'], '/research', 'green tea'],
    [['What is new?'], 'main', 'What is new?'],
    [['今日の天気は'], 'main', '今日の天気は'],
    [['main', 'hello'], 'main', 'hello'],
  ])('%j', (args, agent, prompt) => expect(chooseRoot(args, roster)).toMatchObject({ agent, prompt }));

  test.each([
    ['daily-digset'],
    ['daily digest'],
    ['ｄａｉｌｙ-digest'],
    ['weekly'],
    ['/reserch tea'],
    ['some one', 'Go'],
    [''],
  ])('%j is no prompt', (...args) => expect(() => chooseRoot(args, roster)).toThrow('There is no agent'));
});

test('a typed answer may be numbers, words or nothing', () => {
  const question = { kind: 'question', options: [{ label: 'quick' }, { label: 'deep' }], default: 'quick' };
  expect(['2', '２', '', '7', 'Both, please'].map((typed) => answerFrom(question, typed))).toEqual([
    'deep',
    'deep',
    'quick',
    '7',
    'Both, please',
  ]);
  expect(answerFrom({ ...question, multiSelect: true }, '2, 1')).toBe('deep, quick');
  expect(answerFrom({ ...question, options: [{ label: '5' }, { label: '1' }] }, '1')).toBe('1');

  const approval = { kind: 'approval', options: [], default: 'no' };
  expect(['Y', 'no', ''].map((typed) => answerFrom(approval, typed))).toEqual(['yes', 'no', 'no']);
  expect(() => answerFrom(approval, 'yes, but not that')).toThrow('yes or no');
});

test('a folder is uploaded without its hidden files and links', async () => {
  const { path, write } = await project({});
  write({ 'notes/a.txt': 'A', 'notes/deep/b.md': 'B', 'notes/.env.local': 'KEY=1', 'other/a.txt': 'A2' });
  writeFileSync(path('notes/c.png'), Buffer.from([0x89, 0xff]));
  symlinkSync(path('other'), path('notes/link'));

  expect(readUploads([path('notes') + '/', path('other/a.txt')]).files).toEqual({
    'notes/a.txt': 'A',
    'notes/deep/b.md': 'B',
    'notes/c.png': { base64: 'if8=' },
    'a.txt': 'A2',
  });
  expect(() => readUploads([path('notes/a.txt'), path('other/a.txt')])).toThrow('would both be "a.txt"');
});

test.each([
  ['frobnicate', 'no command "frobnicate"'],
  ['run', 'AGENT is missing'],
  ['run wirter', 'Did you mean "writer"?'],
  ['run writer --budgte 1', "Unknown option '--budgte'"],
  ['run writer --budget lots', '--budget takes a number, not "lots"'],
  ['run writer --budget 0,50', 'not "0,50". Write it with no comma, and a point'],
  ['run writer --file nowhere', 'there is no "nowhere"'],
  ['run writer --out agents/writer.md/report.md', '--out cannot write'],
  ['run writer --out a.md --detach', '--detach does not wait'],
  ['run writer --agents nowhere', 'no folder "nowhere"'],
  ['run lead', /agents\/broken.md:\d+: error: /],
  ['runs --url http://127.0.0.1:1', 'EDAHA_TOKEN'],
  ['runs --url ftp://127.0.0.1', 'takes an https:// address'],
  ['show a b c', '"c" is one argument too many'],
])('`edaha %s` exits with 2 before anything starts', async (line, message) => {
  const { edaha, path } = await project({
    writer: { tools: [] },
    lead: { tools: 'Agent(broken)' },
    broken: { tool: 'Read' },
  });
  const { code, stdout, stderr } = await edaha(...line.split(' '));
  expect(stderr).toMatch(message);
  expect({ code, stdout, started: existsSync(path('.edaha')) }).toEqual({ code: 2, stdout: '', started: false });
});

test('every command is in the help, and has its own', async () => {
  const { edaha } = await project({});
  const names = [...(await edaha('--help')).stdout.matchAll(/^ {2}(\w+)/gm)].map(([, name]) => name);
  expect(names).toEqual(expect.arrayContaining(['run', 'dev', 'check', 'feed', 'resume']));
  for (const name of names) expect((await edaha(name, '--help')).stdout).toContain(`Usage: edaha ${name}`);
});

test('check and agents read the folder, and check fails on an error', async () => {
  const { edaha, json, write } = await project({ writer: { tools: 'Read', model: 'haiku' } });
  expect(await edaha('check')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 agent, 0 skills, 0 errors'),
  });
  expect((await edaha('agents')).stdout).toMatch(/^writer +The writer agent$/m);

  write({ 'agents/broken': { tool: 'Read' } });
  expect((await edaha('check')).code).toBe(2);
  const { agents, problems } = await json('check', 'agents');
  expect(agents).toContainEqual(expect.objectContaining({ name: 'writer', file: 'writer.md', model: 'haiku' }));
  expect(problems).toContainEqual(expect.objectContaining({ file: 'broken.md', line: 4, severity: 'error' }));
});

test('feed prints items, and fails on a page that is no feed', async () => {
  const { edaha, json, write } = await project({});
  write({
    'feed.xml': '<rss><channel><item><title>Tea</title><link>/tea</link></item></channel></rss>',
    'page.html': '<html><body>Forbidden</body></html>',
  });
  expect(await json('feed', 'feed.xml', '--base', 'https://example.com/rss')).toMatchObject([
    { title: 'Tea', link: 'https://example.com/tea' },
  ]);
  expect(await edaha('feed', 'page.html')).toMatchObject({ code: 1, stderr: expect.stringContaining('not a feed') });
});
