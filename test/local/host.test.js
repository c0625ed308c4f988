import { expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { eventually, project } from '../cli/project.js';
import { inOrder } from '../support/index.js';

const writer = { tools: [] };
const saying = (text) => ({ steps: [{ Return: { template: text } }] });

/** A script whose every call waits until `release` is called with its prompt. */
function gates() {
  const held = new Map();
  const gate = (prompt) => held.get(prompt) ?? held.set(prompt, Promise.withResolvers()).get(prompt);
  return { script: ({ prompt }) => gate(prompt).promise, release: (prompt) => gate(prompt).resolve(`Did ${prompt}`) };
}

async function serve(start) {
  const dev = start('dev', '--port', '0');
  await eventually(() => expect(dev.stdout).toContain('EDAHA_TOKEN='));
  const [, url, token] = /at (\S+)\nEDAHA_TOKEN=(\S+)/.exec(dev.stdout);
  return { dev, url, token };
}

test('commands that start at once share one server, and outlive each other', async () => {
  const { script, release } = gates();
  const { start, model, host } = await project({ writer }, script);
  const prompts = ['one', 'two', 'three'];
  const runs = prompts.map((prompt) => start('run', 'writer', prompt));
  await eventually(() => expect(model.requests).toHaveLength(3));

  for (const [index, prompt] of prompts.entries()) {
    release(prompt);
    expect(await runs[index].ended).toMatchObject({ code: 0, stdout: `Did ${prompt}\n` });
  }
  expect(model.requests).toHaveLength(3);
  expect(host()).toBe(null);
});

test('the server behind a detached run goes when the run ends', async () => {
  const { script, release } = gates();
  const { edaha, json, host, model } = await project({ writer }, script);
  const { id } = await json('run', 'writer', 'one', '--detach');
  await eventually(() => expect(model.requests).toHaveLength(1));
  expect(host()).not.toBe(null);
  release('one');
  await eventually(() => expect(host()).toBe(null));
  expect((await edaha('show', id)).stdout).toBe('Did one\n');
});

test.each(['command', 'host'])(
  'after kill -9 of the %s nothing works on, until the state is opened again',
  async (victim) => {
    const { start, edaha, json, model, host } = await project(
      { writer },
      inOrder(() => new Promise(() => {}), 'Back.'),
    );
    const running = start('run', 'writer', 'Go');
    await eventually(() => expect(model.requests).toHaveLength(1));
    process.kill(victim === 'host' ? host() : running.child.pid, 'SIGKILL');
    await model.requests[0].closed;
    expect((await running.ended).code).not.toBe(0);

    const [{ id }] = await json('runs');
    expect(await edaha('show', id, '--wait')).toMatchObject({ code: 0, stdout: 'Back.\n' });
  },
);

test('dev picks up edits, lends its server to other commands, and refuses another folder', async () => {
  const { start, edaha, write, env, host } = await project({ greeter: saying('Old') });
  const { dev, url, token } = await serve(start);
  const client = createClient({ url, token, patience: 10_000 });

  write({ 'agents/added': writer });
  await eventually(async () => expect((await client.agents()).agents.map(({ name }) => name)).toContain('added'));

  delete env.ANTHROPIC_API_KEY;
  write({ 'agents/greeter': saying('New'), 'others/greeter': saying('Other') });
  expect((await edaha('run', 'greeter')).stdout).toBe('New\n');
  expect(await client.runs()).toHaveLength(1);
  expect(await edaha('run', 'greeter', '--agents', 'others')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('`edaha dev` holds'),
  });

  env.EDAHA_TOKEN = token;
  expect((await edaha('run', 'greeter', '--url', url)).stdout).toBe('New\n');
  env.EDAHA_TOKEN = 'wrong';
  expect((await edaha('runs', '--url', url)).code).toBe(1);

  dev.child.kill('SIGINT');
  await eventually(() => expect(host()).toBe(null));
});

test('a run is not cut off when the dev that it joined stops', async () => {
  const { script, release } = gates();
  const { start, model } = await project({ writer }, script);
  const { dev } = await serve(start);
  const running = start('run', 'writer', 'one');
  await eventually(() => expect(model.requests).toHaveLength(1));
  dev.child.kill('SIGINT');
  await dev.ended;
  release('one');
  expect((await running.ended).stdout).toBe('Did one\n');
  expect(model.requests).toHaveLength(1);
});

test('a command with another folder waits for a running run to end, then runs its own', async () => {
  const { script, release } = gates();
  const { start, model, write } = await project({ writer, greeter: saying('Old') }, script);
  const first = start('run', 'writer', 'one');
  await eventually(() => expect(model.requests).toHaveLength(1));

  write({ 'others/greeter': saying('New') });
  const second = start('run', 'greeter', '--agents', 'others');
  await eventually(() => expect(second.stderr).toContain('Waiting for the runs'));
  release('one');
  expect((await first.ended).stdout).toBe('Did one\n');
  expect((await second.ended).stdout).toBe('New\n');
  expect(model.requests).toHaveLength(1);
});

const leaf = (word) => ({ tools: [], body: `You are the ${word} leaf.` });
const fan = { input: { n: { type: 'array' } }, steps: [{ Agent: { subagent_type: 'leaf', each: 'input.n' } }] };
const twice = {
  steps: [
    { Agent: { subagent_type: 'leaf', prompt: 'First' } },
    { Agent: { subagent_type: 'leaf', prompt: 'After {{ r1 }}' } },
  ],
  body: '{{ r1 }} {{ r2 }}',
};
const wordsOf = (model) => model.requests.map(({ system }) => /the (\w+) leaf/.exec(system)[1]);

test('a command with edited files runs at once beside a run, which keeps its own', async () => {
  const gate = Promise.withResolvers();
  const script = ({ system }) => (system.includes('old leaf') ? gate.promise : 'New.');
  const { start, edaha, model, write } = await project({ leaf: leaf('old'), two: twice }, script);
  const first = start('run', 'two');
  await eventually(() => expect(model.requests).toHaveLength(1));

  write({ 'agents/leaf': leaf('new') });
  expect((await edaha('run', 'leaf', 'Go')).stdout).toBe('New.\n');
  gate.resolve('Old.');
  expect(await first.ended).toMatchObject({ code: 0, stdout: 'Old. Old.\n' });
  expect(wordsOf(model)).toEqual(['old', 'new', 'old']);
});

test('saving under dev, even a slip, interrupts nothing and changes no run that has begun', async () => {
  const gate = Promise.withResolvers();
  const { start, model, write } = await project({ leaf: leaf('old'), fan }, () => gate.promise);
  const client = createClient(await serve(start));
  const request = { agent: 'fan', input: { n: [1, 2, 3, 4, 5, 6] }, limits: { concurrency: 3 } };
  const id = await client.start(request);
  await eventually(() => expect(model.requests).toHaveLength(3));

  write({ 'agents/leaf.md': '---\nname: leaf\ndescription: A leaf\nmaxTurns: [\n---\nYou are the broken leaf.' });
  await eventually(async () => expect((await client.agents()).problems).toMatchObject([{ file: 'leaf.md' }]));
  await expect(client.start(request)).rejects.toThrow('leaf.md');
  gate.resolve('Ok');

  expect(await client.run(id, { wait: 30 })).toMatchObject({ status: 'done', usage: { calls: 6 } });
  expect(wordsOf(model)).toEqual(Array(6).fill('old'));
  expect(model.requests.filter(({ hungUp }) => hungUp)).toEqual([]);
});

const toolSaying = (word) => `
import { defineTool } from 'edaha';
import * as z from 'zod';
export default [defineTool({ name: 'Say', description: 'Says', readOnly: true, input: z.object({}), run: () => '${word}' })];`;

test('changed tools wait for the calls in flight, and new runs wait for them; broken ones stop new runs', async () => {
  const { script, release } = gates();
  const files = { writer, 'tools.ts': toolSaying('Old'), sayer: { steps: [{ Say: {} }], body: '{{ r1 }}' } };
  const { start, model, write, env, path } = await project(files, script);
  env.XDG_CACHE_HOME = path('cache');
  const { dev, url, token } = await serve(start);
  const client = createClient({ url, token, patience: 30_000 });
  const hasProblem = (problem) =>
    eventually(async () => expect((await client.agents()).problems).toMatchObject([problem]));
  const writing = await client.start({ agent: 'writer', prompt: 'one' });
  await eventually(() => expect(model.requests).toHaveLength(1));

  write({ 'agents/tools.ts': 'export default (' });
  await hasProblem({ file: 'tools.ts', severity: 'error' });
  await expect(client.start({ agent: 'sayer' })).rejects.toThrow('tools.ts:1');

  write({ 'agents/tools.ts': toolSaying('New') });
  await hasProblem({ file: 'tools.ts', severity: 'warning' });
  await eventually(() => expect(dev.stderr).toContain('once no call is in flight'));
  const waiting = await client.start({ agent: 'sayer' });
  expect((await client.run(waiting, { wait: 2 })).status).toBe('running');

  release('one');
  await eventually(async () => expect(await client.report(waiting)).toBe('New\n'));
  expect(await client.report(writing)).toBe('Did one\n');
  expect([model.requests.length, (await client.agents()).problems]).toEqual([1, []]);
});
