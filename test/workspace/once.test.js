import { expect, test, vi } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';
import { textAt } from './calls.js';

const COUNT = 24;
const numbers = (length) => Array.from({ length }, (_, at) => at);
const append = (file_path, content) => ({ Write: { file_path, content, append: true } });
const edit = (file_path, old_string, new_string) => ({ Edit: { file_path, old_string, new_string } });

const edaha = useEdaha({
  agents: {
    lead: { tools: 'Agent' },
    worker: { tools: 'Write, Edit, Bash' },
    counter: {
      steps: numbers(100).flatMap((n) => [
        append('log', `${n}\n`),
        edit('count', `<${n}>`, `<${n + 1}>`),
        { Bash: { command: `sleep 0.005; echo ${n} >> shell` } },
      ]),
      body: 'Counted.',
    },
    keeper: {
      steps: [
        { WebFetch: { url: 'https://example.com/late', as: 'late' }, optional: true },
        append('log', 'once\n'),
        edit('count', '0', '1'),
        { Bash: { command: 'echo once >> shell' } },
        { Write: { file_path: 'page', content: 'got {{ late }}' } },
        append('page', '; end'),
        { Bash: { command: 'cp page copy' } },
      ],
      body: 'Kept.',
    },
  },
});
const fanOut = (count) =>
  turns(
    numbers(count).map((n) => call('Agent', { subagent_type: 'worker', prompt: `${n}` })),
    'Done.',
  );
const linesAt = async (id, path) => (await textAt(edaha, id, path)).trimEnd().split('\n');

test('children that append to and edit one file at once lose nothing', async () => {
  edaha.script({
    lead: fanOut(COUNT),
    worker: ({ prompt: n, turn }) =>
      turn > 1
        ? 'Done.'
        : [
            call('Write', { file_path: 'f', content: `written ${n}\n`, append: true }),
            call('Edit', { file_path: 'f', old_string: `open ${n}\n`, new_string: `closed ${n}\n` }),
            call('Bash', { command: `echo echoed ${n} >> f; echo $(($(cat sum) + 1)) > sum` }),
          ],
  });
  const f = numbers(COUNT).reduce((text, n) => `${text}open ${n}\n`, '');
  const { id } = await edaha.run('lead', { files: { f, sum: '0' } });
  const expected = numbers(COUNT).flatMap((n) => [`written ${n}`, `closed ${n}`, `echoed ${n}`]);
  expect((await linesAt(id, 'f')).toSorted()).toEqual(expected.toSorted());
  expect(await linesAt(id, 'sum')).toEqual([`${COUNT}`]);
});

test('a file of a thousand appends, some of them long, reads back in order from a few blobs', async () => {
  const lines = numbers(1000).map((n) => `${n}`.padEnd(n % 400 ? 0 : 70_000, '.'));
  const calls = lines.map((line) => call('Write', { file_path: 'f', content: `${line}\n`, append: true }));
  edaha.script({ worker: turns(calls, 'Done.') });
  const { id } = await edaha.run('worker');
  expect(await linesAt(id, 'f')).toEqual(lines);
  const bucket = await edaha.local().miniflare.getR2Bucket('BUCKET');
  expect((await bucket.list({ prefix: `runs/${id}/files/` })).objects).toHaveLength(3);
}, 60_000);

test('a resumed node repeats no change, but makes those that now differ', async () => {
  edaha.web({ 'https://example.com/late': 404 });
  const { id, run } = await edaha.run('keeper', { files: { count: '0' } });
  expect(run.status).toBe('partial');
  edaha.web({ 'https://example.com/late': 'news' });
  await edaha.post(`/runs/${id}/resume`, {});
  expect((await edaha.wait(id)).run.status).toBe('done');
  const texts = await Promise.all(['log', 'count', 'shell', 'page', 'copy'].map((path) => textAt(edaha, id, path)));
  expect(texts).toEqual(['once\n', '1', 'once\n', 'got news; end', 'got news; end']);
});

test('a step that a restart cuts makes each change once, and its files are on record meanwhile', async () => {
  const id = await edaha.start('counter', { files: { count: '<0>' } });
  await vi.waitFor(
    async () => {
      const [node] = (await edaha.get(`/runs/${id}`)).nodes;
      expect(node).toMatchObject({ status: 'running', receipt: { filesWritten: ['log', 'count', 'shell'] } });
    },
    { interval: 10, timeout: 10_000 },
  );
  await edaha.restart();
  const { run } = await edaha.wait(id);
  expect(run.status).toBe('done');
  expect(run.nodes[0].retries).not.toEqual([]);
  for (const path of ['log', 'shell']) expect(await linesAt(id, path)).toEqual(numbers(100).map(String));
  expect(await textAt(edaha, id, 'count')).toBe('<100>');
}, 60_000);
