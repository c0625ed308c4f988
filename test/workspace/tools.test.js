import { expect, test } from 'vitest';
import { call, useEdaha } from '../support/index.js';
import { makeCalls, pathsIn, textAt } from './calls.js';

const edaha = useEdaha({
  agents: {
    clerk: {},
    picker: { tools: 'WebFetch' },
    lister: {
      steps: [{ Read: { file_path: 'list.json', as: 'list' } }, { Write: { file_path: 'one', value: 'list.1' } }],
      body: '{{ list | size }}',
    },
  },
});
const make = (calls, files) => makeCalls(edaha, 'clerk', calls, files);
const read = (file_path, more) => call('Read', { file_path, ...more });
const write = (file_path, content, more) => call('Write', { file_path, content, ...more });
const edit = (file_path, old_string, new_string, more) => call('Edit', { file_path, old_string, new_string, ...more });
const grep = (pattern, more) => call('Grep', { pattern, ...more });

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const TREE = { 'a.md': 'one\ntwo\nthree\nfour\nTwo\n', 'd/b.md': 'two\r\n', 'd/e/c.ts': 'three', 'd0.txt': '' };

test('each spelling of a path is one file, and none leads out', async () => {
  const spellings = ['d/é', '/d/é', './d//e\u0301', '~/d/é', 'C:\\d\\é', 'x/../d/é'];
  const { id, texts } = await make([
    ...spellings.map((path, at) => write(path, `${at}`, { append: true })),
    write('d/../../x', ''),
    write('d', ''),
    write('d/é/f', ''),
  ]);
  expect(await pathsIn(edaha, id)).toEqual(['d/é']);
  expect(await textAt(edaha, id, 'd/é')).toBe('012345');
  expect(texts.slice(-3).join()).toMatch(/leads out of the workspace.*d is a folder.*d\/é is a file/);
});

test('Read takes a result before a file, and says what is there when it finds neither', async () => {
  const { texts } = await make(
    [
      read('a.md', { as: 'a', offset: 2, limit: 1 }),
      read('a'),
      read('./a'),
      read('/home/me/b.md'),
      read('d'),
      read('x'),
    ],
    { ...TREE, a: 'file', x: { base64: 'AP8=' } },
  );
  expect(texts[0]).toMatch(/^2\ttwo\n\[\d more lines/);
  expect(texts[1]).toMatch(/^1\tone/);
  expect(texts[2]).toBe('1\tfile');
  expect(texts[3]).toContain('Did you mean d/b.md?');
  expect(texts[4]).toContain('It holds: d/b.md, d/e/c.ts');
  expect(texts[5]).toBe('x is not UTF-8 text.');
});

test('a long file is stored whole only when the call names it', async () => {
  const long = 'a line\n'.repeat(50_000);
  const { id, texts } = await make([read('long', { limit: 5 }), read('long', { limit: 5, as: 'all' })], { long });
  const { turns } = await edaha.get(`/runs/${id}/nodes/root`);
  expect(turns[0].calls.map(({ size }) => size > long.length)).toEqual([false, true]);
  expect(texts[0]).toContain('r1 holds only this page');
});

test('Read shows an image, whatever it is named, unless the API would refuse it', async () => {
  const wide = Buffer.from(PNG, 'base64');
  wide.writeUInt32BE(9000, 16);
  const files = { 'shot.jpg': { base64: PNG }, 'wide.png': { base64: wide.toString('base64') } };
  const { texts } = await make([read('shot.jpg'), read('wide.png')], files);
  const [shown] = edaha.model.requests.at(-1).body.messages.at(-1).content;
  expect(shown.content[1]).toEqual({ type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } });
  expect(texts[1]).toContain('too large to show');
});

test('steps read a JSON file as a value, and write a value as JSON', async () => {
  const { id, report } = await edaha.run('lister', { files: { 'list.json': '\uFEFF[1, {"a": 2}]\r\n' } });
  expect(report).toBe('2\n');
  expect(JSON.parse(await textAt(edaha, id, 'one'))).toEqual({ a: 2 });
});

test('an agent that was not given Read cannot read the files of others', async () => {
  const { results } = await makeCalls(edaha, 'picker', [read('a.md')], TREE);
  expect(results[0]).toMatchObject({ isError: true, text: expect.stringContaining('Unknown name') });
});

test('Edit needs one exact match, and MultiEdit makes all of its edits or none', async () => {
  const edits = ['b', 'absent'].map((old_string) => ({ old_string, new_string: 'x' }));
  const { id, texts } = await make(
    [
      edit('f', 'a', 'x'),
      call('MultiEdit', { file_path: 'f', edits }),
      edit('f', '', 'x'),
      edit('f', 'a', '$&', { replace_all: true }),
      edit('new', '', 'made'),
    ],
    { f: 'a b a' },
  );
  expect(texts.slice(0, 3).join()).toMatch(/is there 2 times.*edit 2: old_string was not found.*is empty/);
  expect(await textAt(edaha, id, 'f')).toBe('$& b $&');
  expect(await textAt(edaha, id, 'new')).toBe('made');
});

test('a file saved on Windows reads the same, and keeps its form when edited', async () => {
  const { id, texts } = await make([read('w'), read('u'), edit('w', 'a\nb', 'a\nc\nb')], {
    w: '\uFEFFa\r\nb\r\n',
    u: 'a\nb\n',
  });
  expect(texts[0]).toBe(texts[1]);
  const saved = await (await edaha.request('GET', `/runs/${id}/files/w`)).arrayBuffer();
  expect(Buffer.from(saved).toString()).toBe('\uFEFFa\r\nc\r\nb\r\n');
});

test('a file cannot grow past its limit', async () => {
  const { id, texts } = await make(
    [
      edit('f', 'a', 'a'.repeat(2 ** 11), { replace_all: true }),
      edit('f', 'a', 'a'.repeat(2 ** 10), { replace_all: true }),
      write('f', 'a', { append: true }),
    ],
    { f: 'a'.repeat(20 * 2 ** 10) },
  );
  expect(texts.map((text) => text.includes('over 20 MB'))).toEqual([true, false, true]);
  expect((await edaha.get(`/runs/${id}/files`)).files).toEqual([{ path: 'f', size: 20 * 2 ** 20 }]);
});

test.each([
  [call('Glob', { pattern: '*.md' }), ['a.md']],
  [call('Glob', { pattern: '/**/*.{md,ts}', path: 'd' }), ['a.md', 'd/b.md', 'd/e/c.ts']],
  [call('Glob', { pattern: './[!a].m?', path: 'd' }), ['d/b.md']],
  [call('Glob', { pattern: 'd/**' }), ['d/b.md', 'd/e/c.ts']],
  [call('LS', {}), ['a.md', 'd/', 'd0.txt']],
  [call('LS', { path: '/d/', ignore: ['*.md'] }), ['d/e/']],
  [grep('^two$'), ['a.md', 'd/b.md']],
  [grep('t', { glob: '!*.md' }), ['d/e/c.ts']],
  [grep('t', { type: 'md', path: 'd' }), ['d/b.md']],
])('%j lists %j', async (made, paths) => {
  expect(JSON.parse((await make([made], TREE)).texts[0])).toEqual(paths);
});

test.each([
  [{ pattern: 'two', '-i': true, output_mode: 'count' }, 'a.md:2\nd/b.md:1'],
  [{ pattern: 'one|Two', '-A': 1 }, 'a.md:1:one\na.md-2-two\n--\na.md:5:Two'],
  [{ pattern: 'two|three', '-C': 1, '-n': false, path: 'a.md' }, 'a.md-one\na.md:two\na.md:three\na.md-four'],
  [{ pattern: 'wo.three\\n', multiline: true }, 'a.md:2:two\na.md:3:three'],
  [{ pattern: 'two', head_limit: 1 }, 'a.md:2:two\nCut after 1 lines; there are more.'],
  [{ pattern: 'five' }, 'No matches.'],
  [{ pattern: '(?=a)' }, expect.stringContaining('Bad pattern')],
])('Grep %j', async (args, shown) => {
  expect((await make([call('Grep', { output_mode: 'content', ...args })], TREE)).texts[0]).toEqual(shown);
});

test('patterns that would backtrack for ever get an answer', async () => {
  const { texts } = await make(
    [grep('^(a+)+$'), call('Glob', { pattern: `${'*a'.repeat(30)}b` }), grep('(a?){1000}a{1000}b')],
    { ['a'.repeat(200)]: `${'a'.repeat(100_000)}!` },
  );
  expect(texts).toEqual(['No matches.', '[]', expect.stringContaining('too intricate')]);
});
