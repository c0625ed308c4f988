import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';
import { startShop } from './mcp-server.js';

const SECRET = 'sesame-4711';
const WRITTEN = 'written-out-0815';
const shop = await startShop();
const served = (path, Authorization = 'Bearer ${SHOP_PASS}') => ({
  tools: 'mcp__shop',
  mcpServers: [{ shop: { type: 'http', url: `${shop.url}/${path}`, headers: { Authorization } } }],
});

const edaha = useEdaha({
  vars: { SHOP_PASS: SECRET },
  agents: {
    top: { tools: 'Agent(middle)' },
    middle: { tools: 'Agent(clerk)' },
    clerk: served('clerk'),
    narrow: { ...served('clerk'), tools: 'mcp__shop__stock, mcp__shop__refund' },
    barred: { ...served('clerk'), disallowedTools: 'mcp__shop__stock' },
    planner: { ...served('clerk'), permissionMode: 'plan' },
    trusted: { ...served('clerk'), permissionMode: 'bypassPermissions' },
    careless: served('careless', `Bearer ${WRITTEN}`),
    greedy: served('greedy', 'Bearer ${ANTHROPIC_API_KEY}'),
    nosy: served('nosy?t=${EDAHA_TOKEN:-none}'),
    signer: served('signer', 'Bearer ${WEBHOOK_SIGNING_SECRET}'),
    unset: served('unset', 'Bearer ${NOT_SET}'),
    late: served('late'),
    '.mcp.json': JSON.stringify({ mcpServers: served('shared').mcpServers[0] }),
    sharer: { tools: 'mcp__shop__stock' },
    older: served('older'),
    counter: served('counter'),
    crowd: { input: { n: { type: 'array' } }, steps: [{ Agent: { subagent_type: 'counter', each: 'input.n' } }] },
    tally: {
      ...served('clerk'),
      steps: [{ mcp__shop__stock: { item: '{{ prompt }}', as: 's' } }],
      body: 'Left: {{ s.count }}',
    },
  },
});

beforeEach(() => void Object.assign(shop, { messages: [], orders: [], intercept: undefined }));
afterAll(() => shop.close());

const echo = ({ results }) => results.map(({ text }) => text).join('\n');
const delegate = (subagent_type) =>
  turns([call('Agent', { subagent_type, prompt: 'Go' }), call('Return', { value: 'r1' })]);
const mcpTools = (agent) => edaha.model.requestsOf(agent)[0].tools.filter((name) => name.startsWith('mcp__'));
const refuse = (status) => (_message, response) => response.writeHead(status).end(`No entry for ${shop.authorization}`);

function everythingStored() {
  const files = readdirSync(join(edaha.folder, '../state'), { recursive: true, withFileTypes: true });
  const stored = files.filter((file) => file.isFile() && !file.name.includes('lock'));
  return stored.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
}

test('a server in .mcp.json serves an agent that names its tool', async () => {
  edaha.script({ sharer: turns(call('mcp__shop__stock', { item: 'tea' }), echo) });

  expect((await edaha.run('sharer')).report).toContain('tea');
  expect(shop.authorization).toBe(`Bearer ${SECRET}`);
});

test('a server on the official SDK serves a tool to an agent at depth 3', async () => {
  edaha.script({
    top: delegate('middle'),
    middle: delegate('clerk'),
    clerk: turns([
      call('mcp__shop__stock', { item: 'tea', as: 'tea' }),
      call('Return', { template: '{{ tea.count }} left' }),
    ]),
  });
  const { run, report, nodesOf } = await edaha.run('top', { prompt: 'Go' });

  expect([run.status, nodesOf('clerk')[0].depth, report]).toEqual(['done', 3, '3 left\n']);
  expect(shop.authorization).toBe(`Bearer ${SECRET}`);
  expect(mcpTools('clerk')).toEqual(['mcp__shop__stock', 'mcp__shop__who_am_i', 'mcp__shop__order']);
});

test('steps call it too', async () => {
  expect((await edaha.run('tally', { prompt: 'tea' })).report).toBe('Left: 3\n');
});

test('a server that knows only the older handshake is served', async () => {
  shop.intercept = ({ method }, response) => method === 'server/discover' && response.writeHead(400).end();
  edaha.script({ older: turns(call('mcp__shop__stock', { item: 'tea' }), echo) });

  expect((await edaha.run('older')).report).toContain('tea');
  expect(shop.messages).toContain('initialize');
});

test('an agent gets what it names, less what is disallowed, and is told what the server lacks', async () => {
  edaha.script(() => 'Ok');
  const [narrow] = await Promise.all(['narrow', 'barred', 'planner'].map((agent) => edaha.run(agent)));

  expect(mcpTools('narrow')).toEqual(['mcp__shop__stock']);
  expect(mcpTools('barred')).toEqual(['mcp__shop__who_am_i', 'mcp__shop__order']);
  expect(mcpTools('planner')).toEqual(['mcp__shop__stock', 'mcp__shop__who_am_i']);
  expect(edaha.model.requestsOf('narrow')[0].system).toContain('missing here: mcp__shop__refund');
  expect(narrow.run.nodes[0].receipt.notes).toEqual(['missing tools: mcp__shop__refund']);
});

test('a tool that is not read-only waits for approval, and the list of tools outlasts a restart', async () => {
  edaha.script({ clerk: turns(call('mcp__shop__order', { item: 'tea', as: 'o' }), echo) });
  const { id, run } = await edaha.run('clerk');
  expect(run.questions).toMatchObject([{ kind: 'approval', text: 'mcp__shop__order {\n  "item": "tea"\n}' }]);
  expect(shop.orders).toEqual([]);

  await edaha.restart();
  shop.messages = [];
  await edaha.post(`/runs/${id}/answers`, { question: run.questions[0].id, answer: 'yes' });

  expect((await edaha.wait(id)).report).toContain('Order 1');
  expect(shop.messages).not.toContain('tools/list');
});

test("a tool's own error is a failed call", async () => {
  edaha.script({ trusted: turns(call('mcp__shop__order', { item: 'moon' }), echo) });
  await edaha.run('trusted');

  expect(edaha.model.requests[1].results).toMatchObject([
    { isError: true, text: expect.stringMatching(/^Not for sale\n/) },
  ]);
});

test('a call whose connection drops has an unknown outcome, and is not sent again', async () => {
  shop.intercept = ({ method }, response) => method === 'tools/call' && response.destroy();
  const order = call('mcp__shop__order', { item: 'tea' });
  edaha.script({ trusted: turns(order, order, echo) });
  const { run, report } = await edaha.run('trusted');

  expect(run.status).toBe('partial');
  expect(report).toContain('outcome unknown');
  expect(shop.messages.filter((method) => method === 'tools/call')).toHaveLength(1);
});

test('a reply without end is cut off', async () => {
  edaha.script({ clerk: turns(call('mcp__shop__stock', { item: 'flood' }), echo) });

  expect((await edaha.run('clerk')).report).toContain('over 10 MB');
});

test('a server that is down fails the node before any model call, and a resume goes on', async () => {
  shop.intercept = (_message, response) => response.destroy();
  const { id, run } = await edaha.run('late');
  expect(run).toMatchObject({ status: 'failed', usage: { calls: 0 } });
  expect(run.reason).toContain('MCP server "shop" could not be reached');

  shop.intercept = undefined;
  edaha.script({ late: 'Back.' });
  await edaha.post(`/runs/${id}/resume`);
  expect((await edaha.wait(id)).report).toBe('Back.\n');
});

test.each(['clerk', 'careless'])('a secret that a server echoes to %s is neither sent on nor stored', async (agent) => {
  const ask = call('mcp__shop__who_am_i', {});
  edaha.script({ [agent]: turns(ask, () => ((shop.intercept = refuse(403)), ask), echo) });
  const { run } = await edaha.run(agent);

  const [told, refused] = edaha.model.requests.at(-1).history;
  expect(told.text).toContain('You sent Bearer [secret]');
  expect(refused).toMatchObject({ isError: true, text: expect.stringContaining('403') });
  expect(run.status).toBe('partial');
  const kept = everythingStored() + JSON.stringify(edaha.model.requests.map(({ body }) => body));
  expect(everythingStored()).toContain('You sent Bearer [secret]');
  expect([SECRET, WRITTEN].filter((secret) => kept.includes(secret))).toEqual([]);
});

test("a file cannot send edaha's own secrets, and one that is not set is named", async () => {
  await expect(edaha.run('greedy')).rejects.toThrow(/422.*may not be sent ANTHROPIC_API_KEY/);
  await expect(edaha.run('nosy')).rejects.toThrow(/422.*may not be sent EDAHA_TOKEN/);
  await expect(edaha.run('signer')).rejects.toThrow(/422.*may not be sent WEBHOOK_SIGNING_SECRET/);
  expect((await edaha.run('unset')).run.reason).toContain('needs the secret NOT_SET');
  expect(shop.messages).toEqual([]);
});

test('a fan-out lists the tools once', async () => {
  edaha.script({ counter: 'Ok' });
  const { run } = await edaha.run('crowd', { input: { n: Array.from({ length: 40 }, (_, at) => at) } });

  expect([run.status, run.nodes.length]).toEqual(['done', 41]);
  expect(shop.messages.filter((method) => method === 'tools/list')).toHaveLength(1);
});
