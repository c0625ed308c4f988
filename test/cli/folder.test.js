import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, turns } from '../support/index.js';
import { eventually, inShell, project, temporaryFolder } from './project.js';

test('an agents folder with only Python in it does not hide .claude, and messages name the folder read', async () => {
  const { edaha, json, write } = await project({ 'planner.py': 'print(1)', 'README.md': '# Our agents' });
  write({ '.claude/agents/reviewer': { tools: [] } });
  expect((await json('agents')).agents.map(({ name }) => name)).toEqual(['reviewer']);
  expect((await edaha('check')).stdout).toContain('1 agent, 0 skills, 0 errors, 0 warnings in ./.claude');
  expect((await edaha('run', 'nobody', 'Go')).stderr).toContain('edaha read ./.claude;');

  write({ 'agents/writer': { tools: [] } });
  expect(await edaha('agents')).toMatchObject({
    stdout: expect.stringContaining('writer'),
    stderr: 'Read from ./agents\n',
  });
});

test("a project with only a CLAUDE.md is main's, and the shipped teams still answer to their names", async () => {
  const { edaha, write, model } = await project({ 'planner.py': 'print(1)' }, { main: 'Done.' });
  write({ 'CLAUDE.md': 'Answer in haiku.' });
  expect((await edaha('run', 'Look into this')).code).toBe(0);
  const sent = JSON.stringify(model.requests[0].body);
  expect(sent).toContain('Answer in haiku.');
  expect(sent).not.toContain('blog-planner');

  expect((await edaha('run', 'japan-news', '--rehearse')).code).toBe(0);
});

test('`run` prints the warnings of the files that it can reach, and no others', async () => {
  const lacking = (server) => ({ tools: [], mcpServers: [server] });
  const { edaha } = await project(
    { lead: { tools: 'Agent(helper)' }, helper: lacking('tickets'), stranger: lacking('calendar') },
    { lead: 'Done.' },
  );
  const { code, stderr } = await edaha('run', 'lead', 'Go');
  expect(stderr).toMatch(/agents\/helper.md:\d+: warning: MCP server "tickets"/);
  expect(stderr).not.toContain('calendar');
  expect(code).toBe(0);
});

test('a file is judged by its place in the project, whatever its name in the workspace', async () => {
  const here = await project(
    { fixer: { tools: 'Read, Write' } },
    { fixer: turns(call('Write', { file_path: 'migrations/1.sql', content: 'DROP' }), 'Done.') },
  );
  const deny = ['Read(config/secrets/**)', 'Edit(db/migrations/**)'];
  here.write({ '.claude/settings.json': JSON.stringify({ permissions: { deny } }) });
  here.write({ 'config/secrets/key.txt': 'hush', 'db/migrations/1.sql': 'CREATE' });
  here.env.EDAHA_TOKEN = 'token';
  const dev = here.start('dev', '--port', '0');
  const url = await eventually(() => /http:\/\/127\.0\.0\.1:\d+/.exec(dev.stdout + dev.stderr)[0]);

  for (const line of [
    'edaha run fixer Go --file config/secrets/key.txt',
    `edaha run fixer Go --file config/secrets/key.txt --url ${url}`,
    'cd config/secrets; edaha run fixer Go --file key.txt --agents ../../agents',
    `cd config/secrets; edaha run fixer Go --file key.txt --url ${url}`,
    'ln -s config/secrets/key.txt link.txt; edaha run fixer Go --file link.txt',
  ])
    expect(await inShell(here, line)).toMatchObject({ code: 2, stderr: expect.stringContaining(deny[0]) });

  for (const place of [[], ['--url', url]]) {
    const { code, stderr } = await here.edaha(
      'run',
      'fixer',
      'Go',
      '--file',
      'db/migrations',
      '--out',
      'db/',
      ...place,
    );
    expect([code, here.read('db/migrations/1.sql')]).toEqual([4, 'CREATE']);
    expect(stderr).toContain(deny[1]);
  }
  const whole = await here.edaha('run', 'fixer', 'Go', '--file', '.', '--url', url);
  expect(whole.stderr).toContain('Left out, as a Read rule denies them: config/secrets/key.txt.');
});

test('a rule on a path in the home holds for a file from there', async () => {
  const { edaha, write, env } = await project({ reader: { tools: 'Read' } });
  env.HOME = temporaryFolder();
  write({ '.claude/settings.json': '{"permissions": {"deny": ["Read(~/diary.txt)"]}}' });
  writeFileSync(`${env.HOME}/diary.txt`, 'hush');
  expect(await edaha('run', 'reader', 'Go', '--file', `${env.HOME}/diary.txt`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('diary.txt is denied by Read('),
  });
});

test('a resume takes the folder that its run began with, whatever has been run since', async () => {
  const { edaha, json, write } = await project({ writer: { tools: [] } }, { writer: 'Written.', main: 'From there.' });
  write({ 'there/other': { tools: [] } });
  const { id, status } = await json('run', 'other', 'Go', '--agents', 'there', '--budget', '0.00001');
  expect(status).not.toBe('done');
  await edaha('run', 'writer', 'Go');
  expect(await edaha('resume', id, '--budget', '1')).toMatchObject({ code: 0, stdout: 'From there.\n' });
});
