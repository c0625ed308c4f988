import { expect, test } from 'vitest';
import { useEdaha } from '../support/index.js';

const edaha = useEdaha({
  rehearse: true,
  agents: {
    reader: {
      steps: [{ WebFetch: { url: 'http://wiki.test.internal/feed.xml', as: 'items' } }],
      body: '{{ items[0].title }}',
    },
  },
});

test('a rehearsal gives samples for a private host, as it reaches none', async () => {
  const { run, report } = await edaha.run('reader');
  expect(run.status).toBe('done');
  expect(report).toContain('Sample item 1');
});
