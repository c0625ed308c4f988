import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { restoreState } from '../run/formats/dump.js';
import { useEdaha } from '../support/index.js';

/** In these, `digest` has seen https://example.com/One and /Two. */
const MARKS = readFileSync(join(import.meta.dirname, '../run/formats/fixtures/1/Seen.sql'), 'utf8');

const edaha = useEdaha({
  agents: {
    digest: {
      input: { items: { type: 'array' }, topic: { type: 'string' } },
      steps: [{ Select: { from: 'input.items', unseen: true, as: 'fresh' } }],
      body: 'New: {{ fresh | map: "id" | join }}',
    },
  },
});

test('marks of format 1 hold for any input, and one of an `item` field hides no later id', async () => {
  const state = join(edaha.folder, '../state');
  await edaha.local().close();
  rmSync(state, { recursive: true });
  restoreState(state, { 'Seen.sql': MARKS, 'blobs.json': '{}' });
  await edaha.restart();
  const shown = async (topic, ...items) => (await edaha.run('digest', { input: { topic, items } })).report.trim();
  const post = (id) => ({ id, link: `https://example.com/${id}` });
  const order = (id) => ({ id, item: 'https://example.com/Two' });

  expect(await shown('tea', post('One'), post('Three'), order(1))).toBe('New: Three');
  expect(await shown('tea', post('One'), post('Three'), order(1), order(2))).toBe('New: 2');
  expect(await shown('coffee', post('One'), post('Three'))).toBe('New: Three');
});
