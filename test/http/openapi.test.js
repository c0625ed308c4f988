import { Validator } from '@cfworker/json-schema';
import { expect, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';

const edaha = useEdaha({
  agents: { lead: { tools: 'Agent(leaf), AskUserQuestion' }, leaf: { tools: [] } },
  script: {
    lead: turns(
      call('Agent', { subagent_type: 'leaf', prompt: 'Go' }),
      call('AskUserQuestion', { questions: [{ question: 'More?' }] }),
    ),
    leaf: 'One',
  },
});

test('every operation has a summary, a success and an error', async () => {
  const { paths, openapi } = await edaha.get('/openapi.json');
  expect(openapi).toBe('3.1.0');
  expect(paths['/runs'].post.requestBody.content['application/json'].schema.properties).toHaveProperty(
    'limits.properties.budget',
  );
  expect(paths['/hooks/generic'].post.requestBody.content['application/json'].schema.required).toEqual(['from']);
  for (const [path, operations] of Object.entries(paths)) {
    for (const { summary, responses } of Object.values(operations)) {
      expect({ path, summary, codes: Object.keys(responses) }).toEqual({
        path,
        summary: expect.any(String),
        codes: [expect.stringMatching(/^2/), 'default'],
      });
    }
  }
});

test('real responses fit the document', async () => {
  const { paths, components } = await edaha.get('/openapi.json');
  const { id, run } = await edaha.run('lead', { files: { 'a.txt': 'A' } });
  expect(run.questions).toHaveLength(1);
  const asked = ['/runs', '/runs/{id}', '/runs/{id}/nodes/{node}', '/runs/{id}/files', '/runs/{id}/report', '/agents'];
  for (const path of asked) {
    const response = await edaha.request('GET', path.replace('{id}', id).replace('{node}', 'root'));
    const { content } = paths[path].get.responses[response.ok ? 200 : 'default'];
    const validator = new Validator({ ...content['application/json'].schema, components }, '2020-12');
    expect({ path, errors: validator.validate(await response.json()).errors }).toEqual({ path, errors: [] });
  }
});
