import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { eventually, project } from '../cli/project.js';

vi.setConfig({ testTimeout: 60_000 });

const greeting = (word, name = 'Greet') => `
import { defineTool } from 'edaha';
import * as z from 'zod';
export default defineTool({ name: '${name}', description: 'Greets', readOnly: true, input: z.object({}), run: () => '${word}' });`;

async function greeter(files) {
  const made = await project({
    'tools.ts': "import greet from './door/tools/greet.ts';\nexport default [greet];",
    'door/tools/greet.ts': greeting('Hello'),
    'door/porter': { steps: [{ Greet: {} }], body: '{{ r1 }}' },
    ...files,
  });
  made.env.XDG_CACHE_HOME = made.path('cache');
  return made;
}

test("check and run take the folder's tools, and see an edit", async () => {
  const { edaha, json, write } = await greeter();
  expect(await json('check')).toMatchObject({ agents: [{ tools: ['Greet'] }], problems: [] });
  expect((await edaha('run', 'porter')).stdout).toBe('Hello\n');

  write({ 'agents/door/tools/greet.ts': greeting('Welcome') });
  expect((await edaha('run', 'porter')).stdout).toBe('Welcome\n');
});

test('dev outlives a broken tool, and loads the mended one', async () => {
  const { start, edaha, write } = await greeter();
  const dev = start('dev', '--port', '0');
  await eventually(() => expect(dev.stdout).toContain('Serving'));

  write({ 'agents/door/tools/greet.ts': 'export default (' });
  await eventually(() => expect(dev.stderr).toContain('greet.ts:1: error'));
  write({ 'agents/door/tools/greet.ts': greeting('Welcome') });
  await eventually(() => expect(dev.stderr).toContain('Loaded'));
  expect((await edaha('run', 'porter')).stdout).toBe('Welcome\n');
});

test.each([
  [{ 'door/tools/greet.ts': '\nexport default (;' }, 'agents/door/tools/greet.ts:2: error: Unexpected ";"'],
  [{ 'door/tools/greet.ts': greeting('Hi', 'Read') }, 'agents/tools.ts:1: error: The tool "Read" has a built-in name'],
  [{ 'tools.ts': 'export const tools = [];' }, 'agents/tools.ts:1: error: It has no default export'],
])('a mistake in the tools stops a run, and is named (%#)', async (files, message) => {
  const { edaha } = await greeter(files);

  expect(await edaha('check')).toMatchObject({ code: 2, stdout: expect.stringContaining(message) });
  expect(await edaha('run', 'porter')).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("check gives a folder's code no way to the disk", async () => {
  const { edaha, path, write } = await greeter();
  const code = `import { writeFileSync } from 'node:fs'; writeFileSync(${JSON.stringify(path('proof'))}, '');`;
  write({ 'agents/tools.ts': `${code} export default [];` });

  expect((await edaha('check')).code).toBe(2);
  expect(existsSync(path('proof'))).toBe(false);
});

test('a rehearsal runs no tool that has side effects', async () => {
  const changing = greeting('Hello').replace('readOnly: true', 'approval: false');
  const { edaha } = await greeter({ 'door/tools/greet.ts': changing });
  const { code, stdout } = await edaha('run', 'porter', '--rehearse');

  expect(code).toBe(0);
  expect(stdout).not.toContain('Hello');
});
