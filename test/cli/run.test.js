import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { call, turns } from '../support/index.js';
import { eventually, project } from './project.js';

const writer = { tools: [] };
const never = () => new Promise(() => {});
const fan = {
  tools: 'Agent(writer)',
  input: { topics: { type: 'array', items: { type: 'string' } } },
  steps: [{ Agent: { subagent_type: 'writer', each: 'input.topics', prompt: '{{ item }}', as: 'pieces' } }],
  body: '{% for piece in pieces %}{{ piece.answer }};{% endfor %}',
};
const asker = { tools: 'AskUserQuestion' };
const askDepth = turns(
  call('AskUserQuestion', {
    questions: [
      {
        question: 'How deep?',
        header: 'Depth',
        multiSelect: false,
        options: [
          { label: 'quick', description: 'A glance' },
          { label: 'thorough', description: 'Everything' },
        ],
      },
    ],
  }),
  ({ results }) => (results[0].text.includes('thorough') ? 'Went far.' : 'Stayed near.'),
);

test('a run prints its report, and is there to list, show and delete', async () => {
  const { edaha, json, host } = await project({ writer }, { writer: ({ prompt }) => `About ${prompt}` });
  const ran = await edaha('run', 'writer', 'tea');
  expect(ran).toMatchObject({
    code: 0,
    stdout: 'About tea\n',
    stderr: expect.stringContaining('done: 1 node, 1 model call'),
  });
  expect(host()).toBe(null);

  const [{ id, status }] = await json('runs');
  expect(status).toBe('done');
  const { report, nodes } = await json('show', id);
  expect(report).toContain('About tea');
  expect((await edaha('show', id, nodes[0].id)).stdout).toContain('About tea');
  expect((await edaha('delete', id)).code).toBe(0);
  expect((await edaha('show', id)).code).toBe(2);
});

test('a run that meets a limit exits with 3, and resumes with a higher one', async () => {
  const { edaha, model } = await project({ writer, fan }, { writer: ({ prompt }) => prompt.toUpperCase() });
  const first = await edaha('run', 'fan', '--input', 'topics=a,b,c', '--max-nodes', '3', '--json');
  expect(first.code).toBe(3);
  const resumed = await edaha('resume', JSON.parse(first.stdout).id, '--max-nodes', '10');
  expect(resumed).toMatchObject({ code: 0, stdout: 'A;B;C;\n' });
  expect(model.requests).toHaveLength(3);
});

test('files go in, and a folder gets them back with the report', async () => {
  const { edaha, write, read } = await project(
    { editor: { tools: 'Write' } },
    { editor: turns(call('Write', { file_path: 'report.md', content: 'Its own' }), 'Edited.') },
  );
  write({ 'notes/お茶 #1.txt': 'green' });
  const { code, stderr } = await edaha('run', 'editor', 'Go', '--file', 'notes', '--out', 'out/');
  expect(code).toBe(0);
  expect(read('out/notes/お茶 #1.txt')).toBe('green');
  expect(read('out/report.md')).toBe('Its own');
  expect(read(/Saved the report as (.*)/.exec(stderr)[1])).toContain('Edited.');
});

test('the key may come from .dev.vars; with none, a run can fall back on a rehearsal that is kept apart', async () => {
  const { edaha, json, env, write, model } = await project({ writer }, { writer: 'Live.' });
  delete env.ANTHROPIC_API_KEY;
  const rehearsed = await edaha('run', 'writer', 'Go', '--rehearse-if-no-key');
  expect(rehearsed).toMatchObject({ code: 0, stderr: expect.stringContaining('To go live, set ANTHROPIC_API_KEY') });
  expect(await json('runs')).toEqual([]);
  expect(await json('runs', '--rehearse')).toMatchObject([{ rehearsal: true }]);

  write({ '.dev.vars': '\uFEFFANTHROPIC_API_KEY="from-file"\r\n' });
  expect((await edaha('run', 'writer', 'Go', '--rehearse-if-no-key')).stdout).toBe('Live.\n');
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer from-file']);
});

test('a detached run waits for `answer`, and `show --wait` sees it end', async () => {
  const { edaha, start } = await project({ asker }, { asker: askDepth });
  const id = (await edaha('run', 'asker', 'Go', '--detach')).stdout.trim();
  const waiting = start('show', id, '--wait');
  await eventually(() => expect(waiting.stderr).toContain(`edaha answer ${id}`));
  expect((await edaha('answer', id, '2')).code).toBe(0);
  expect(await waiting.ended).toMatchObject({ code: 0, stdout: 'Went far.\n' });
});

test('`cancel` stops a run that another command is following', async () => {
  const { edaha, json, start, model } = await project({ writer }, { writer: never });
  const running = start('run', 'writer', 'Go');
  await eventually(() => expect(model.requests).toHaveLength(1));
  const [{ id }] = await json('runs', '--active');
  expect((await edaha('cancel', id)).stdout).toContain('cancelled');
  expect((await running.ended).code).toBe(1);
});

const hasTerminals = spawnSync('script', ['--version']).stdout?.includes('util-linux');

describe.runIf(hasTerminals)('on a terminal', () => {
  test('a question is asked in place', async () => {
    const { onTerminal } = await project({ asker }, { asker: askDepth });
    const terminal = onTerminal('run asker Go');
    await eventually(() => expect(terminal.stdout).toMatch(/2\. thorough.*> /s));
    terminal.child.stdin.write('2\r');
    expect(await terminal.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('Went far.') });
  });

  test('the tree is live, and Ctrl-C cancels the run', async () => {
    const { onTerminal, json, model } = await project({ writer, fan }, { writer: never });
    const terminal = onTerminal('run fan --input topics=a,b');
    await eventually(() => expect(terminal.stdout).toMatch(/running.*└ writer/));
    await eventually(() => expect(model.requests).toHaveLength(2));
    terminal.child.stdin.write('\x03');
    expect((await terminal.ended).code).toBe(130);
    expect(await json('runs')).toMatchObject([{ status: 'cancelled' }]);
  });
});
