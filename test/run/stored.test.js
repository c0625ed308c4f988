import { expect, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';

/** Three bytes a character, and so past a SQLite row's 2 MB. */
const LONG = '葉'.repeat(900_000);

const edaha = useEdaha({
  agents: {
    leaf: { tools: [] },
    quiet: { steps: [{ Return: { template: '{{ prompt }}' } }], body: '' },
    writer: { tools: 'Write' },
    relay: {
      steps: [
        { WebFetch: { url: 'https://example.com/long', as: 'page' } },
        { Agent: { subagent_type: 'echo', input: { text: '{{ page.text }}' }, as: 'copy' } },
        { Return: { value: 'copy' } },
      ],
      body: '',
    },
    echo: { input: { text: { type: 'string' } }, steps: [{ Return: { value: 'input.text' } }], body: '' },
  },
  script: { leaf: 'ok' },
});

async function objectsOf(id) {
  const bucket = await edaha.local().miniflare.getR2Bucket('BUCKET');
  return (await bucket.list()).objects.map(({ key }) => key).filter((key) => key.includes(id));
}

test('requests with one Idempotency-Key are one run, at once or later, and another request is refused', async () => {
  const post = (prompt) => edaha.request('POST', '/runs', { agent: 'leaf', prompt }, { 'idempotency-key': 'once' });
  const idOf = async () => (await (await post('Go')).json()).id;
  const ids = await Promise.all([idOf(), idOf(), idOf()]);
  await edaha.wait(ids[0]);
  await edaha.restart();
  expect(new Set([...ids, await idOf()]).size).toBe(1);
  expect((await edaha.wait(ids[0])).run).toMatchObject({ status: 'done', round: 1 });
  expect(edaha.model.requests).toHaveLength(1);
  expect((await post('Stop')).status).toBe(409);
});

test('runs are listed newest first, a page at a time, whatever starts in between', async () => {
  const ids = [];
  for (const prompt of 'abcde') ids.unshift((await edaha.run('quiet', { prompt })).id);
  const pages = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await edaha.get(`/runs?agent=quiet&limit=2&cursor=${cursor}`);
    pages.push(page.runs.map(({ id, status }) => `${id} ${status}`));
    cursor = page.cursor;
    await edaha.run('quiet', { prompt: 'late' });
  }
  const listed = ids.map((id) => `${id} done`);
  expect(pages).toEqual([listed.slice(0, 2), listed.slice(2, 4), listed.slice(4)]);
  expect((await edaha.get('/runs?active=true')).runs).toEqual([]);
  expect((await edaha.request('GET', '/runs?cursor=nonsense')).status).toBe(400);
});

test("a result, a task and an answer past SQLite's row limit go through R2 whole", async () => {
  edaha.web({ '*': { text: LONG } });
  const { id, run, report } = await edaha.run('relay');
  expect(run).toMatchObject({ status: 'done', reason: null });
  expect(report === `${LONG}\n`).toBe(true);
  expect((await objectsOf(id)).length).toBeGreaterThan(3);
});

test('deleting a run removes all that it stored, and nothing of another', async () => {
  const gate = Promise.withResolvers();
  const write = call('Write', { file_path: 'notes.md', content: 'Notes' });
  edaha.script({ writer: turns(write, () => gate.promise) });
  const request = { agent: 'writer', prompt: 'long '.repeat(50_000), files: { 'given.txt': 'Given' } };
  const post = async () =>
    (await (await edaha.request('POST', '/runs', request, { 'idempotency-key': 'gone' })).json()).id;
  const id = await post();
  expect((await edaha.request('DELETE', `/runs/${id}`)).status).toBe(409);
  gate.resolve('Written');
  await edaha.wait(id);
  const other = await edaha.run('quiet', { prompt: 'Stays' });
  expect((await objectsOf(id)).length).toBeGreaterThan(3);

  expect((await edaha.request('DELETE', `/runs/${id}`)).status).toBe(204);
  expect(await objectsOf(id)).toEqual([]);
  expect((await edaha.get('/runs?agent=writer')).runs).toEqual([]);
  for (const path of ['', '/report', '/nodes/root', '/files', '/files/notes.md']) {
    expect((await edaha.request('GET', `/runs/${id}${path}`)).status).toBe(404);
  }
  expect((await edaha.wait(other.id)).report).toBe('Stays\n');

  // Its key is free again, and the new run finds nothing of the old.
  edaha.script({ writer: 'Afresh' });
  expect(await edaha.wait(await post())).toMatchObject({ id, report: 'Afresh\n', run: { usage: { calls: 1 } } });
  expect(JSON.stringify(await edaha.get(`/runs/${id}/files`))).not.toContain('notes.md');
});
