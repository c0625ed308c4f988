import { expect, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';

const edaha = useEdaha({ agents: { clerk: { tools: 'Read, Write' }, bare: { tools: [] } } });

const bytes = Buffer.from([0, 255, 1, 128]);
const download = (id, path) => edaha.request('GET', `/runs/${id}/files/${path}`);

async function blobsOf(id) {
  const bucket = await edaha.local().miniflare.getR2Bucket('BUCKET');
  return (await bucket.list({ prefix: `runs/${id}/files/` })).objects;
}

test('a run starts with files, is told of them, and gives them back with what it wrote', async () => {
  edaha.script({
    clerk: turns(
      [
        call('Read', { file_path: '/in/a.md', as: 'a' }),
        call('Write', { file_path: './out/写し #1%.html', value: 'a' }),
      ],
      'Copied.',
    ),
  });
  const files = { 'in/a.md': '<script>1</script>', 'raw.bin': { base64: bytes.toString('base64') }, empty: '' };
  const { id, run } = await edaha.run('clerk', { prompt: 'Copy it', files });

  expect(run.status).toBe('done');
  expect(edaha.model.requests[0].prompt).toContain('"empty", "in/a.md", "raw.bin"');
  expect(run.nodes[0].receipt.filesWritten).toEqual(['out/写し #1%.html']);
  expect((await edaha.get(`/runs/${id}/files`)).files).toEqual([
    { path: 'empty', size: 0 },
    { path: 'in/a.md', size: 18 },
    { path: 'out/写し #1%.html', size: 18 },
    { path: 'raw.bin', size: 4 },
  ]);
  const page = await download(id, `out/${encodeURIComponent('写し #1%.html')}`);
  expect(await page.text()).toBe('<script>1</script>');
  expect(page.headers.get('content-type')).toBe('application/octet-stream');
  expect(page.headers.get('content-disposition')).toBe('attachment');
  expect(Buffer.from(await (await download(id, 'raw.bin')).arrayBuffer())).toEqual(bytes);
  expect(await (await download(id, 'empty')).text()).toBe('');
  expect((await download(id, 'in')).status).toBe(404);
});

test.each([
  [{ '../x': '' }, 'leads out of the workspace'],
  [{ 'a\nb': '' }, 'control character'],
  [{ a: '', './a': '' }, 'would both be a'],
  [{ a: '', 'a/b': '' }, 'both a file and a folder'],
  [{ 'a/': '' }, 'names a folder'],
  [{ a: { base64: '*' } }, 'base64'],
])('%j is refused', async (files, cause) => {
  const response = await edaha.request('POST', '/runs', { agent: 'bare', files });
  expect(response.status).toBe(400);
  expect((await response.json()).error.message).toContain(cause);
});

test('a repeated key leaves no second blob, and deleting the run leaves none', async () => {
  edaha.script({ bare: 'Done.' });
  const post = (files) => edaha.request('POST', '/runs', { agent: 'bare', files }, { 'idempotency-key': 'once' });
  const [{ id }] = await Promise.all([1, 2, 3].map(async () => (await post({ a: 'one', b: 'two' })).json()));
  expect((await post({ a: 'other' })).status).toBe(409);
  await edaha.wait(id);
  expect(await blobsOf(id)).toHaveLength(1);
  expect(await (await download(id, 'b')).text()).toBe('two');

  await edaha.request('DELETE', `/runs/${id}`);
  expect(await blobsOf(id)).toEqual([]);
  expect((await edaha.request('GET', `/runs/${id}/files`)).status).toBe(404);
});
