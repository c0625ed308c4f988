import { expect, test } from 'vitest';
import { search, useEdaha } from '../support/index.js';

const edaha = useEdaha({ agents: { scout: { tools: 'WebSearch, NotebookEdit' } } });

test("a search's sources pass the link check, and the search is charged", async () => {
  const found = search('owls', [{ title: 'Owls', url: 'https://example.com/owls' }]);
  edaha.script({ scout: [found, 'See https://example.com/owls and https://example.com/invented'] });
  const { run } = await edaha.run('scout', { prompt: 'Owls' });

  expect(run.nodes[0].receipt.unverifiedLinks).toEqual(['https://example.com/invented']);
  expect(run.usage.searches).toBe(edaha.model.requests.length);
  expect(run.usage.usd).toBeGreaterThan(run.usage.searches * 0.01);
});

test('a tool that is missing here shows in the prompt and the receipt', async () => {
  edaha.script({ scout: 'Ok' });
  const { run } = await edaha.run('scout', { prompt: 'Owls' });

  expect(edaha.model.requests[0].system).toContain('missing here: NotebookEdit');
  expect(run.nodes[0].receipt.notes).toEqual(['missing tools: NotebookEdit']);
});
