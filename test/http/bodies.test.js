import { expect, test } from 'vitest';
import { useEdaha } from '../support/index.js';

const edaha = useEdaha({ agents: { echo: { tools: 'Read' } }, script: { echo: ({ prompt }) => `Got ${prompt}` } });

async function start(text) {
  const { url, token } = edaha.local();
  const response = await fetch(`${url}/runs`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body: text,
  });
  return response.json();
}

test('a long id keeps its digits, and a key named __proto__ is a key like any other', async () => {
  const input = '{"order": 1234567890123456789, "__proto__": {"__proto__": "inner"}}';
  const { id } = await start(`{"agent": "echo", "input": ${input}, "files": {"__proto__": "kept"}}`);
  const { run } = await edaha.wait(id);
  const { task } = await edaha.get(`/runs/${id}/nodes/${run.nodes[0].id}`);
  expect(JSON.stringify(task.input)).toContain('{"order":"1234567890123456789","__proto__":{"__proto__":"inner"},');
  expect(edaha.model.requests[0].prompt).toMatch(/1234567890123456789.*__proto__.*inner/s);
  expect(await (await edaha.request('GET', `/runs/${id}/files/__proto__`)).text()).toBe('kept');
});

test('such a key is checked like any other', async () => {
  const { error } = await start('{"agent": "echo", "files": {"__proto__": 7}}');
  expect(error.message).toBe('files.__proto__: give text, or {base64}');
});
