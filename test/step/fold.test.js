import { expect, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';

const PAGE = 'https://example.com/page';
const fetchPage = turns(call('WebFetch', { url: PAGE }), ({ results }) => results[0].text.split('\n')[1]);

const edaha = useEdaha({
  agents: {
    desk: { tools: 'Agent(clerk)', body: 'You are the desk, the first that a person meets.' },
    clerk: { tools: 'WebFetch' },
  },
  web: { [PAGE]: 'Open at nine' },
  script: {
    desk: (request) =>
      request.tools.includes('Agent')
        ? turns(call('Agent', { subagent_type: 'clerk', prompt: 'When?' }), 'Open at nine')(request)
        : fetchPage(request),
    clerk: fetchPage,
  },
});

test('a folded run gives the same answer in fewer calls, and leaves other runs as they were', async () => {
  const folded = await edaha.wait((await edaha.post('/runs', { agent: 'desk', fold: ['clerk'] })).id);
  expect(edaha.model.requests[0].system).toContain('You are the clerk agent.');
  const plain = await edaha.run('desk');
  expect([folded.report, plain.report]).toEqual(['Open at nine\n', 'Open at nine\n']);
  expect([folded.run.usage.calls, plain.run.usage.calls]).toEqual([2, 4]);
});

test('a fold that cannot be made stops the run before anything is paid for', async () => {
  const response = await edaha.request('POST', '/runs', { agent: 'clerk', fold: ['desk'] });
  expect(response.status).toBe(400);
  expect(edaha.model.requests).toEqual([]);
});
