import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';

vi.setConfig({ testTimeout: 180_000 });

/** Notes each time that a tool begins, and answers once `door.opens` has resolved. */
const door = {};
const server = createServer((request, response) => {
  door.knocks.push(request.url.slice(1));
  void Promise.resolve(door.opens(request.url.slice(1))).then(() => response.end());
}).listen(0, '127.0.0.1');
await once(server, 'listening');
beforeEach(() => void Object.assign(door, { knocks: [], opens() {} }));
afterAll(() => server.close().closeAllConnections());

const TOOLS = `
import { defineTool } from 'edaha';
import * as z from 'zod';

const tool = (name, readOnly) => defineTool({
  name,
  readOnly,
  approval: false,
  description: name,
  input: z.object({ item: z.string().regex(/^(\\w+)+$/) }),
  async run({ item }, { env }) {
    await fetch(env.DOOR + item);
    while (item === 'loop');
    return 'Did ' + item;
  },
});
export default [tool('Look', true), tool('Change', false)];`;

const edaha = useEdaha({
  vars: { DOOR: `http://127.0.0.1:${server.address().port}/`, EDAHA_STUCK_SECONDS: '2' },
  agents: {
    'tools.ts': TOOLS,
    worker: { tools: 'Look, Change' },
    looker: { steps: [{ Look: { item: '{{ prompt }}' } }], body: '{{ r1 }}' },
  },
});

/** The server restarts meanwhile. */
const ending = (id) => vi.waitFor(() => edaha.wait(id), { timeout: 150_000, interval: 200 });
const knocksOf = (item) => door.knocks.filter((knock) => knock === item).length;

test('a tool that loops fails, and is not run again by a model, a restart or a resume', async () => {
  const loop = call('Look', { item: 'loop' });
  edaha.script({ worker: turns(loop, [loop, call('Look', { item: 'tea' })], 'Done.') });
  const id = await edaha.start('worker');
  await ending(id);

  const told = edaha.model.requests.at(-1).history.map(({ text }) => text);
  expect(told).toEqual(['Look froze', 'Look froze', 'Did tea'].map((words) => expect.stringContaining(words)));

  await edaha.restart();
  await edaha.post(`/runs/${id}/resume`);
  expect((await ending(id)).run.status).toBe('partial');
  expect(knocksOf('loop')).toBe(1);
});

test('of two calls under way, only the one that loops fails', async () => {
  door.opens = (item) => item === 'slow' && knocksOf('slow') === 1 && new Promise(() => {});
  const slow = await edaha.start('looker', { prompt: 'slow' });
  await expect.poll(() => door.knocks, { timeout: 20_000 }).toEqual(['slow']);
  const loop = await edaha.start('looker', { prompt: 'loop' });

  expect((await ending(loop)).run).toMatchObject({ status: 'failed', reason: expect.stringContaining('Look froze') });
  expect((await ending(slow)).report).toBe('Did slow\n');
});

test('a pattern in an input that backtracks, and a loop after an effect, each fail their own call', async () => {
  const calls = [call('Look', { item: `${'a'.repeat(60)}!` }), call('Change', { item: 'loop' })];
  edaha.script({ worker: turns(...calls, 'Done.') });
  await ending(await edaha.start('worker'));

  const told = edaha.model.requests.at(-1).history.map(({ text }) => text);
  expect(told).toEqual(['Look froze', 'Change: outcome unknown'].map((words) => expect.stringContaining(words)));
  expect(door.knocks).toEqual(['loop']);
});

/** This process's own child. */
function workerd() {
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').trim().split(' ');
  return Number(children.find((pid) => readFileSync(`/proc/${pid}/comm`, 'utf8') === 'workerd\n'));
}

async function sleep() {
  process.kill(workerd(), 'SIGSTOP');
  await setTimeout(5000);
  process.kill(workerd(), 'SIGCONT');
}

test.runIf(process.platform === 'linux').each([
  ['sleeps is left alone', sleep, 1],
  ['is killed blames no call that was waiting', () => process.kill(workerd(), 'SIGKILL'), 2],
])('a server that %s', async (_, disturb, tries) => {
  const opened = Promise.withResolvers();
  door.opens = () => opened.promise;
  const id = await edaha.start('looker', { prompt: 'tea' });
  await expect.poll(() => door.knocks, { timeout: 20_000 }).toEqual(['tea']);
  await disturb();
  opened.resolve();

  expect((await ending(id)).report).toBe('Did tea\n');
  expect(door.knocks).toHaveLength(tries);
});
