import { expect, test } from 'vitest';
import { call, turns, useEdaha } from './index.js';

const edaha = useEdaha({ agents: { lead: { tools: 'WebFetch' } } });

test('a restart keeps the runs and takes changed agents', async () => {
  edaha.script(({ agent }) => `I am ${agent}`);
  const { id } = await edaha.run('lead');

  await edaha.restart({ agents: { newcomer: { tools: [] } } });

  expect((await edaha.wait(id)).report).toContain('I am lead');
  expect((await edaha.run('newcomer')).report).toContain('I am newcomer');
});

test('a fetch of a URL with no page fails the test', async () => {
  edaha.script(turns(call('WebFetch', { url: 'https://example.com/unplanned' }), 'Done'));

  await edaha.run('lead');

  expect(() => edaha.reset()).toThrow('Surprise fetch of https://example.com/unplanned');
});
