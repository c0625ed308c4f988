import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startRehearsal } from '../../src/rehearsal/index.ts';
import { writeAgents } from '../support/agents.js';

async function webOf(files) {
  const folder = mkdtempSync(join(tmpdir(), 'edaha-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const rehearsal = await startRehearsal(writeAgents(folder, files));
  onTestFinished(rehearsal.close);
  return (url) => rehearsal.web(new Request(url));
}

test("serves a team's samples, however the index spells the URL", async () => {
  const get = await webOf({
    'team/samples/index.json':
      '\uFEFF{"https://example.org/?q=苔": "moss.xml", "https://example.org/gone": "gone.xml"}',
    'team/samples/moss.xml': '<rss/>',
  });

  expect(await (await get('https://example.org/?q=%E8%8B%94')).text()).toBe('<rss/>');
  expect((await get('https://example.org/gone')).status).toBe(404);
});

test('invents a feed or a page for any other URL, and says so', async () => {
  const get = await webOf({});

  const { items } = await (await get('https://example.org/rss?q=moss')).json();
  expect(items[0].title).toMatch(/^Sample item 1 .*moss/);
  expect(await (await get('https://example.org/about')).text()).toContain('sample page');
});

test('names an index that it cannot read', async () => {
  await expect(webOf({ 'team/samples/index.json': '["moss.xml"]' })).rejects.toThrow(
    'team/samples/index.json must map URLs to file names',
  );
});
