import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { meteredWorker } from '../platform/metered.js';
import { httpError, useEdaha } from '../support/index.js';

const leaf = (word) => ({ tools: [], body: `You are the ${word} leaf.` });
const metered = meteredWorker();
afterAll(metered.remove);

const edaha = useEdaha({
  worker: metered.folder,
  agents: {
    leaf: leaf('first'),
    echo: { steps: [{ Return: { template: 'Echo' } }] },
    lead: {
      steps: [
        { AskUserQuestion: { questions: [{ question: 'Go on?', options: [{ label: 'yes' }, { label: 'no' }] }] } },
        { Agent: { subagent_type: 'leaf', prompt: '{{ r1 }}' } },
      ],
      body: '{{ r2 }}',
    },
    '.mcp.json': JSON.stringify({ mcpServers: { local: { command: 'serve', env: { KEY: 'written-out-4711' } } } }),
  },
});

test('runs that start at once store the files once, and not readably', async () => {
  const runs = await Promise.all([1, 2, 3, 4, 5].map(() => edaha.run('echo')));
  expect(runs.map(({ report }) => report)).toEqual(Array(5).fill('Echo\n'));

  await edaha.get('/meter');
  await edaha.run('echo');
  expect((await edaha.get('/meter')).counts).toMatchObject({ r2Writes: 1, r2Reads: 1 });

  const bucket = await edaha.local().miniflare.getR2Bucket('BUCKET');
  expect((await bucket.list({ prefix: 'definitions/' })).objects).toHaveLength(1);
  const files = readdirSync(join(edaha.folder, '../state'), { recursive: true, withFileTypes: true });
  const stored = files.filter((file) => file.isFile() && !file.name.includes('lock'));
  const texts = stored.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));
  expect(texts.some((text) => text.includes('written-out-4711'))).toBe(false);
});

test('a run keeps its definitions through a deploy, until it is resumed', async () => {
  edaha.script(({ system }) => (system.includes('first leaf') ? httpError(400) : 'Mended.'));
  const { id, run } = await edaha.run('lead');
  await edaha.restart({ agents: { leaf: leaf('second') } });
  await edaha.post(`/runs/${id}/answers`, { question: run.questions[0].id, answer: 'yes' });

  expect((await edaha.wait(id)).run.status).toBe('failed');
  expect(edaha.model.requests).toMatchObject([{ system: expect.stringContaining('first leaf') }]);

  await edaha.post(`/runs/${id}/resume`);
  expect((await edaha.wait(id)).report).toBe('Mended.\n');
});

test("the API's token cannot change the agents", async () => {
  const edits = { type: 'edit', files: [], toolNames: [], problems: [], awaitsRestart: false };

  expect((await edaha.request('POST', '/local-control', edits)).status).toBe(404);
  expect((await edaha.get('/agents')).agents).toHaveLength(3);
});
