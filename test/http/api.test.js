import { describe, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { call, turns, useEdaha } from '../support/index.js';

const edaha = useEdaha({
  agents: {
    lead: { tools: 'Agent(leaf)' },
    leaf: { tools: [], input: { count: { type: 'integer', default: 1 } } },
    'other/broken.md': '---\nname: broken\ndescription: Has a slip.\ntool: Read\n---\nBroken.',
  },
  script: {
    lead: turns(call('Agent', { subagent_type: 'leaf', prompt: 'Count', as: 'counted' }), 'All done'),
    leaf: 'One',
  },
});

const send = (path, { token = edaha.local().token, headers, ...init } = {}) =>
  fetch(edaha.local().url + path, { ...init, headers: { authorization: `Bearer ${token}`, ...headers } });
const refusal = async (response) => ({ status: response.status, ...(await response.json()).error });

describe('the token', () => {
  test('is not needed for /health', async () => {
    expect((await fetch(`${edaha.local().url}/health`)).status).toBe(200);
  });

  test.each([
    ['POST', '/runs'],
    ['GET', '/runs'],
    ['GET', '/agents'],
    ['GET', '/runs/0123456789abcdef/report'],
    ['GET', '/runs/0123456789abcdef/events'],
    ['DELETE', '/runs/0123456789abcdef'],
  ])('guards %s %s', async (method, path) => {
    for (const token of ['', 'wrong', `${edaha.local().token}x`]) {
      expect(await refusal(await send(path, { method, token }))).toMatchObject({ status: 401, code: 'unauthorized' });
    }
  });
});

describe('POST /runs', () => {
  test('takes JSON however it is labelled', async () => {
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    const response = await send('/runs', { method: 'POST', headers, body: '\uFEFF{"agent": "leaf"}' });
    expect(response.status).toBe(202);
    expect((await edaha.wait((await response.json()).id)).report).toBe('One\n');
  });

  test.each([
    ['text that is not JSON', '{"agent":', 400, /not valid JSON/],
    ['no agent and no prompt', '', 400, /Name an agent/],
    ['an unknown key', '{"agent": "leaf", "promt": "x"}', 400, /promt/],
    ['an unknown agent', '{"agent": "laef"}', 404, /leaf/],
    ['an agent with an error', '{"agent": "broken"}', 422, /broken\.md:4/],
    ['an input of the wrong type', '{"agent": "leaf", "input": {"count": "two"}}', 400, /count/],
    ['a limit out of range', '{"agent": "leaf", "limits": {"budget": -1}}', 400, /limits\.budget/],
    ['deep JSON', `{"input": {"a": ${'['.repeat(100_000)}${']'.repeat(100_000)}}}`, 413, /nested more than 100/],
    ['an oversized body', `{"prompt": "${'x'.repeat(21 * 2 ** 20)}"}`, 413, /over 20 MB/],
  ])('refuses %s', async (_, body, status, message) => {
    expect(await refusal(await send('/runs', { method: 'POST', body }))).toMatchObject({
      status,
      message: expect.stringMatching(message),
    });
    expect(edaha.model.requests).toEqual([]);
  });
});

test.each(['/runs/0123456789abcdef', '/runs/nonsense', '/runs/0123456789abcdef/events', '/nothing'])(
  '%s is not found',
  async (path) => {
    expect(await refusal(await send(path))).toMatchObject({ status: 404, code: 'not_found' });
  },
);

test('a run shows its nodes, and has a report only once it has ended', async () => {
  const gate = Promise.withResolvers();
  edaha.script({ leaf: () => gate.promise });
  const id = await edaha.start('leaf');
  expect((await edaha.get(`/runs/${id}?wait=0.1`)).status).toBe('running');
  expect((await send(`/runs/${id}/report`)).status).toBe(409);
  gate.resolve('Here');
  expect(await edaha.get(`/runs/${id}?wait=30`)).toMatchObject({
    id,
    status: 'done',
    usage: { calls: 1 },
    nodes: [{ parent: null, agent: 'leaf', depth: 1, status: 'done', summary: 'Here' }],
  });
  const report = await send(`/runs/${id}/report`);
  expect(report.headers.get('content-type')).toBe('text/markdown; charset=utf-8');
  expect(await report.text()).toBe('Here\n');
});

test('events follow a run to its end, and resume after any of them', async () => {
  const client = createClient(edaha.local());
  const gate = Promise.withResolvers();
  edaha.script({
    lead: turns(call('Agent', { subagent_type: 'leaf', prompt: 'Count' }), () => gate.promise),
    leaf: 'One',
  });
  const id = await edaha.start('lead');
  let leafDoneAt;
  for await (const { revision, nodes } of client.events(id)) {
    if (!nodes.some(({ agent, status }) => agent === 'leaf' && status === 'done')) continue;
    leafDoneAt = revision;
    break;
  }
  gate.resolve('All done');
  const later = await Array.fromAsync(client.events(id, leafDoneAt));
  expect(later.at(-1).run.status).toBe('done');
  expect(new Set(later.flatMap(({ nodes }) => nodes.map(({ agent }) => agent)))).toEqual(new Set(['lead']));
  const [replay, ...rest] = await Array.fromAsync(client.events(id));
  expect(replay.nodes.map(({ status }) => status)).toEqual(['done', 'done']);
  expect(rest).toEqual([]);
});

test('one stream carries a run from start to end', async () => {
  const gate = Promise.withResolvers();
  edaha.script({ leaf: () => gate.promise });
  const response = await send(`/runs/${await edaha.start('leaf')}/events`);
  gate.resolve('Here');
  const updates = Array.from((await response.text()).matchAll(/^data: (.*)$/gm), ([, data]) => JSON.parse(data));
  expect([updates[0].run.status, updates.at(-1).run.status]).toEqual(['running', 'done']);
});

test('a node shows its task, turns, calls and answer', async () => {
  const { id, nodesOf } = await edaha.run('lead', { prompt: 'Go' });
  expect(await edaha.get(`/runs/${id}/nodes/root`)).toMatchObject({
    task: { prompt: 'Go' },
    turns: [
      {
        said: ['Go'],
        calls: [{ tool: 'Agent', name: 'counted', status: 'done', preview: 'One', children: [nodesOf('leaf')[0].id] }],
      },
      { text: 'All done', calls: [] },
    ],
    answer: 'All done',
  });
  expect((await send(`/runs/${id}/nodes/frames`)).status).toBe(404);
});

test('/agents lists the agents and their problems, without their prompts', async () => {
  const { agents, problems } = await edaha.get('/agents');
  expect(agents.find(({ name }) => name === 'leaf')).toMatchObject({
    tools: [],
    input: { count: { type: 'integer' } },
  });
  expect(agents.filter((agent) => 'body' in agent)).toEqual([]);
  expect(problems).toContainEqual(expect.objectContaining({ file: 'other/broken.md', severity: 'error' }));
});
