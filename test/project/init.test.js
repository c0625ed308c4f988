import { existsSync, readdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { userFolder } from './folder.js';

const CLERK = '---\nname: clerk\ndescription: Helps.\n---\nHelp.';

test('a new project passes check, depends on this edaha, and is left alone by a second init', async () => {
  const user = userFolder();
  expect((await user.edaha('init', 'My News')).stdout).toContain("cd 'My News'");
  expect(user.read('My News/wrangler.toml')).toContain('name = "edaha-my-news"');
  const { edaha } = JSON.parse(user.read('My News/package.json')).dependencies;
  expect(resolve(user.path('My News'), edaha.replace('file:', ''))).toBe(resolve('.'));
  expect(await user.edaha('check', 'My News/agents')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('japan-news'),
  });

  rmSync(user.path('My News/agents/blog'), { recursive: true });
  expect((await user.edaha('init', 'My News')).stdout).toContain('Nothing was missing.');
  expect(existsSync(user.path('My News/agents/blog'))).toBe(false);
});

test("a project that has files of its own keeps them, and its .claude folder's agents", async () => {
  const own = {
    '.claude/agents/clerk.md': CLERK,
    'wrangler.toml': 'name = "site"\nmain = "index.js"\n',
    '.dev.vars.example': 'MINE=',
  };
  const manifest = '\uFEFF{\r\n\t"name": "site",\r\n\t"dependencies": {\r\n\t\t"zod": "^4.0.0"\r\n\t}\r\n}\r\n';
  const user = userFolder({ ...own, 'package.json': manifest, '.gitignore': '/node_modules/\r\nlogs' }, 'お店');
  expect((await user.edaha('init')).code).toBe(0);

  for (const [file, text] of Object.entries(own)) expect(user.read(file)).toBe(text);
  expect(user.read('package.json').replace(/,\s+"edaha": "file:.+"/, '')).toBe(manifest.slice(1));
  expect(user.read('package.json')).toContain('"edaha"');
  expect(user.read('.gitignore')).toBe('/node_modules/\r\nlogs\r\n.edaha\r\n.wrangler\r\n.dev.vars\r\n');
  expect(existsSync(user.path('.claude/tools.ts'))).toBe(true);
  const { stderr } = await user.edaha('deploy', '--dry-run');
  expect(stderr).toMatch(/\n1 agent, [^]*edaha-[0-9a-f]{16} is ready/);
});

test('a broken package.json is named, and nothing is written', async () => {
  const user = userFolder({ 'package.json': '{"name": ' });
  expect(await user.edaha('init')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('package.json cannot be read'),
  });
  expect(readdirSync(user.path())).toEqual(['package.json']);
});
