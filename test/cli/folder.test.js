import { expect, test } from 'vitest';
import { project } from './project.js';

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

test('a file that a rule denies cannot be uploaded under a name that the rule would miss', async () => {
  const { edaha, write } = await project({ reader: { tools: 'Read' } });
  write({ '.claude/settings.json': '{"permissions": {"deny": ["Read(secrets/**)"]}}', 'secrets/key.txt': 'hush' });
  expect(await edaha('run', 'reader', 'Go', '--file', 'secrets/key.txt')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Read(secrets/**)'),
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
