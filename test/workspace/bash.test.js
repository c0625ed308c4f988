import { expect, test } from 'vitest';
import { call, useEdaha } from '../support/index.js';
import { makeCalls, pathsIn, textAt } from './calls.js';

const edaha = useEdaha({ agents: { shell: { tools: 'Bash' }, plain: {} } });
const FILES = { 'bin/a.txt': 'one 日本\n', 'b.json': '{"n": [1, 2]}', 'c.bin': { base64: 'AP8=' } };
const bash = (command, more) => call('Bash', { command, ...more });
const make = (calls, files = FILES) => makeCalls(edaha, 'shell', calls, files);

test('only an agent that names Bash has it', async () => {
  const { results } = await makeCalls(edaha, 'plain', [bash('ls')]);
  expect(edaha.model.requests[0].tools).not.toContain('Bash');
  expect(results[0].text).toContain('no tool named Bash');
});

test('a command sees the workspace and nothing else, and reading changes nothing', async () => {
  const { texts, run } = await make([
    bash(
      'find . -type f | sort; stat -c %s /bin/a.txt; grep -rl 日本 bin; jq ".n | add" b.json; cat x 2>/dev/null; ls',
    ),
  ]);
  expect(texts[0]).toBe('./b.json\n./bin/a.txt\n./c.bin\n11\nbin/a.txt\n3\nb.json\nbin\nc.bin\n');
  expect(run.nodes[0].receipt.filesWritten).toEqual([]);
});

test('its changes reach the workspace and the receipt, also when it then fails', async () => {
  const { id, run, results } = await make([
    bash('mv bin lib && sed -i s/one/1/ lib/a.txt && cp c.bin /tmp/c && rm b.json c.bin'),
    bash('echo 語 >> lib/a.txt; git status'),
  ]);
  expect(await pathsIn(edaha, id)).toEqual(['lib/a.txt', 'tmp/c']);
  expect(await textAt(edaha, id, 'lib/a.txt')).toBe('1 日本\n語\n');
  expect(await (await edaha.request('GET', `/runs/${id}/files/tmp/c`)).bytes()).toEqual(new Uint8Array([0, 255]));
  expect(run.nodes[0].receipt.filesWritten.toSorted()).toEqual(['lib/a.txt', 'tmp/c']);
  expect(results[1]).toMatchObject({ isError: true, text: expect.stringMatching(/127.*no real programs/s) });
});

test('it has no command for the network', async () => {
  expect((await make([bash('curl --help')])).texts[0]).toContain('curl: command not found');
});

test('it searches a thousand files', async () => {
  const files = Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`d/${at}`, `n${at}\n`]));
  expect((await make([bash('grep -r "7$" d | wc -l')], files)).texts[0]).toBe('100\n');
});

test.each([
  ['while true; do :; done', 'too many commands'],
  ['awk "BEGIN { for (i = 0; i < 9e4; i++) for (j = 0; j < 9e4; j++) x++ }"', 'operations'],
  ['x=a; while true; do x=$x$x; done', 'length limit'],
  ['sleep 100', 'over 200 ms', 200],
  ['echo > b.json/inside', 'b.json is a file'],
  ['for i in $(seq 5001); do : > $i; done', 'at most 5000 files'],
])('`%s` is refused and changes no file', async (command, cause, timeout) => {
  const { id, texts } = await make([bash(`rm c.bin; echo new > new; ${command}`, { timeout })]);
  expect(texts[0]).toContain(cause);
  expect(await pathsIn(edaha, id)).toEqual(['b.json', 'bin/a.txt', 'c.bin']);
});

test('jq keeps the digits of a long id, or the command fails', async () => {
  const [id, next] = ['1234567890123456789', '1234567890123456790'];
  const files = {
    'one.json': `{"id": ${id}, "n": 2}`,
    'two.json': `[{"id": ${id}, "n": 1}, {"id": ${next}, "n": 2}]`,
    'texts.json': `["${id}", "${next}"]`,
  };
  const exact = [
    'jq -r .id one.json',
    'cat one.json | jq -c .',
    'jq ".n + 1" one.json',
    'jq length two.json',
    'jq -c . texts.json',
  ];
  const inexact = [
    'jq ".id + 1" one.json',
    'jq ".[].id" two.json | head -1',
    `jq '.[] | select(.id == ${id}) | .n' two.json`,
  ];
  const { texts } = await make(
    [...exact, ...inexact].map((line) => bash(line)),
    files,
  );

  expect(texts.slice(0, 5).map((text) => text.trim())).toEqual([
    id,
    `{"id":${id},"n":2}`,
    '3',
    '2',
    `["${id}","${next}"]`,
  ]);
  expect(texts.slice(5)).toEqual(inexact.map(() => expect.stringContaining(`jq would round ${id}`)));
});
