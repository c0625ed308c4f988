import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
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

test('a run that meets a limit exits with 3, and resumes with the command that it prints', async () => {
  const { edaha, model } = await project({ writer, fan }, { writer: ({ prompt }) => prompt.toUpperCase() });
  const first = await edaha('run', 'fan', '--input', 'topics=a,b,c', '--max-nodes', '3', '--json');
  expect(first.code).toBe(3);
  const [, hint] = /To redo what is unfinished: edaha (resume \w+ --max-nodes \d+)\n/.exec(first.stderr);
  const resumed = await edaha(...hint.split(' '));
  expect(resumed).toMatchObject({ code: 0, stdout: 'A;B;C;\n' });
  expect(resumed.stderr).not.toContain('To redo');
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

test('nobody is waited for under CI or with --unattended, and a resume elsewhere asks', async () => {
  const { edaha, start, env, model } = await project({ asker }, { asker: askDepth });
  env.CI = 'true';
  const inCi = await edaha('run', 'asker', 'Go', '--json');
  delete env.CI;
  const told = await edaha('run', 'asker', 'Go', '--json', '--unattended');
  expect([inCi.code, told.code]).toEqual([3, 3]);
  expect(model.requests.flatMap(({ results }) => results.map(({ isError }) => isError))).toEqual([true, true]);

  const { id } = JSON.parse(inCi.stdout);
  const resumed = start('resume', id);
  await eventually(() => expect(resumed.stderr).toMatch(/With no answer in .*, the question fails/));
  expect((await edaha('answer', id, ' ')).stderr).toContain('the question has no default');
  await edaha('answer', id, '2');
  expect(await resumed.ended).toMatchObject({ code: 0, stdout: 'Went far.\n' });
});

test('a rehearsal with no terminal waits for nobody', async () => {
  const { json } = await project({
    asker: {
      tools: 'AskUserQuestion',
      steps: [
        {
          AskUserQuestion: {
            questions: [{ question: 'How deep?', options: [{ label: 'quick' }, { label: 'deep' }], default: 'deep' }],
            as: 'depth',
          },
        },
      ],
      body: 'Going {{ depth }}.',
    },
  });
  expect((await json('run', 'asker', '--rehearse')).report).toContain('Going deep.');
});

test("--json has the root's answer as it was given", async () => {
  const { json } = await project({ writer }, { writer: '[{"title": "Tea"}, {"title": "Coffee"}]' });
  expect((await json('run', 'writer', 'Go')).answer).toEqual([{ title: 'Tea' }, { title: 'Coffee' }]);
});

test("`show` says that there are other rounds, and prints each one's question and report", async () => {
  const { edaha, json, start, env } = await project({ writer }, { writer: turns('Tea.', 'It is green.') });
  env.EDAHA_TOKEN = 'token';
  const dev = start('dev', '--port', '0');
  await eventually(() => expect(dev.stdout).toContain('Open '));
  const { id } = await json('run', 'writer', 'Name a drink');
  await createClient({ url: /at (http\S+)/.exec(dev.stdout)[1], token: 'token' }).message(id, 'Why that?');

  const shown = (stdout, said) => ({ stdout, stderr: expect.stringContaining(said) });
  expect(await edaha('show', id, '--wait')).toMatchObject(shown('It is green.\n', `edaha show ${id} --round N`));
  expect(await edaha('show', id, '--round', '1')).toMatchObject(shown('Tea.\n', 'Round 1 of 2, done: Name a drink'));
  expect(await edaha('show', id, '--round', '2')).toMatchObject(
    shown('It is green.\n', 'Round 2 of 2, done: Why that?'),
  );
  expect(await edaha('show', id, '--round', '3')).toMatchObject({ code: 2, ...shown('', 'has 2 rounds') });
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

  test('what was typed before a question was shown does not answer it', async () => {
    const typed = Promise.withResolvers();
    const { onTerminal, model } = await project(
      { asker },
      { asker: (request) => typed.promise.then(() => askDepth(request)) },
    );
    const terminal = onTerminal('run asker Go');
    await eventually(() => expect(model.requests).toHaveLength(1));
    terminal.child.stdin.write('1\rhalf');
    await eventually(() => expect(terminal.stdout).toContain('half'));
    typed.resolve();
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

test("a run has the terminal's time zone, or the one given", async () => {
  const clock = {
    tools: 'Glob',
    steps: [{ Glob: { pattern: '*' } }],
    body: `{{ "2027-01-04T22:00:00Z" | date: "%F %H:%M" }}`,
  };
  const { edaha, env } = await project({ clock });
  const timeIn = async (TZ, ...flags) => {
    Object.assign(env, { TZ });
    const { stdout, stderr } = await edaha('run', 'clock', ...flags);
    return stdout.trim() || stderr;
  };
  expect(await timeIn('Asia/Tokyo')).toBe('2027-01-05 07:00');
  expect(await timeIn('Asia/Tokyo', '--timezone', 'Europe/Paris')).toBe('2027-01-04 23:00');
  expect(await timeIn('JST-9')).toBe('2027-01-04 22:00');
  expect(await timeIn('UTC', '--timezone', 'BST')).toContain('--timezone takes Area/City');
});
