import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startLocal } from '../../src/local/index.ts';
import { temporaryFolder } from '../cli/project.js';
import { writeAgents } from '../support/agents.js';

/** Shows what a Worker finds around it, with none of the engine's own checks in the way. */
const PROBE = `
import { DurableObject } from 'cloudflare:workers';
import { readFileSync } from 'node:fs';
class Empty extends DurableObject {}
export { Empty as Run, Empty as Runner, Empty as Catalog, Empty as Backoff };
export default {
  queue() {},
  async fetch(request, env) {
    const { file, web } = await request.json();
    if (file) return new Response(readFileSync('/bundle/' + file));
    return env.WEB.fetch(web).catch((error) => new Response(error.message));
  },
};`;

async function probe(options, files) {
  const folder = writeAgents(temporaryFolder(), { 'worker/worker.js': PROBE, 'agents/a.md': '', ...files });
  const local = await startLocal({ agents: join(folder, 'agents'), worker: join(folder, 'worker'), ...options });
  onTestFinished(local.close);
  return {
    ...local,
    ask: async (body) => (await fetch(local.url, { method: 'POST', body: JSON.stringify(body) })).text(),
  };
}

async function privateServer() {
  const server = createServer((_, response) => response.end('Private')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

test('the network policy opens a private address only when it is named', async () => {
  const port = await privateServer();
  const closed = await probe();
  expect(await closed.ask({ web: `http://127.0.0.1:${port}` })).toContain('not allowed');
  expect(await closed.ask({ web: `http://localhost:${port}` })).not.toBe('Private');

  const open = await probe({ vars: { EDAHA_ALLOW_HOSTS: `localhost:${port}` } });
  expect(await open.ask({ web: `http://localhost:${port}` })).toBe('Private');
});

test('agent files keep their paths under /bundle', async () => {
  const { ask } = await probe({}, { 'agents/team/お茶 #1 50%.md': 'Tea' });
  expect(await ask({ file: 'team/お茶 #1 50%.md' })).toBe('Tea');
});

test('a state is opened by one server at a time, and a failed start does not hold it', async () => {
  const state = temporaryFolder();
  await expect(probe({ state, port: await privateServer() })).rejects.toThrow(/Port \d+ is in use/);
  const first = await probe({ state });
  await expect(probe({ state })).rejects.toThrow('Another server has the state');
  await first.close();
  expect((await probe({ state })).token).not.toBe(first.token);
});
