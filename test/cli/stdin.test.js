import { expect, test } from 'vitest';
import { call, turns } from '../support/index.js';
import { BIN, eventually, project, startProcess } from './project.js';

const reader = { tools: 'Read' };
const judge = { tools: [] };
const script = {
  reader: turns(call('Read', { file_path: 'stdin.txt' }), ({ results }) => results[0].text),
  judge: ({ prompt }) => prompt,
};

const inShell = ({ path, env }, line) =>
  startProcess('sh', ['-c', `edaha() { "${process.execPath}" "${BIN}" "$@"; }; ${line}`], { cwd: path(), env }).ended;

test('piped text is a file that the prompt names, even when it is slow to come', async () => {
  const here = await project({ reader }, script);
  const ran = await inShell(here, '(sleep 5; echo "+ a new line") | edaha run reader "Review this"');
  expect(ran).toMatchObject({ code: 0, stdout: expect.stringContaining('+ a new line') });
  expect(here.model.requests[0].prompt).toMatch(/^Review this\n\n.*stdin\.txt/);
  expect(here.model.requests[0].prompt).not.toContain('a new line');
});

test("it is the prompt's end for an agent that cannot read files, and --no-stdin leaves it alone", async () => {
  const here = await project({ judge, narrow: { tools: 'Read(docs/**)' } }, { ...script, narrow: script.judge });
  expect((await inShell(here, 'echo +line | edaha run narrow Review')).stdout).toContain('Review\n\n+line');
  here.write({ 'diff.txt': Buffer.from('\uFEFFお茶', 'utf16le'), 'image.png': Buffer.from([0x89, 0xff]) });
  expect((await inShell(here, 'edaha run judge Review < diff.txt')).stdout).toBe('Review\n\nお茶\n');
  expect((await inShell(here, 'echo left | (edaha run judge Review --no-stdin; cat)')).stdout).toBe('Review\nleft\n');
  expect(await inShell(here, 'edaha run judge Review < image.png')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not UTF-8 text'),
  });
});

test('an open stdin that stays idle does not hold a run up', async () => {
  const { edaha } = await project({ judge }, script);
  expect(await edaha('run', 'judge', 'Review')).toMatchObject({
    code: 0,
    stdout: 'Review\n',
    stderr: expect.stringContaining('Nothing has come on stdin'),
  });
});

test('input that comes too late cancels the run that lacks it, and --stdin waits for it', async () => {
  const { start, model, json } = await project(
    { judge },
    { judge: ({ prompt }) => (prompt.includes('late') ? prompt : new Promise(() => {})) },
  );
  const hasty = start('run', 'judge', 'Review');
  await eventually(() => expect(model.requests).toHaveLength(1));
  hasty.child.stdin.write('late');
  expect(await hasty.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('again with --stdin') });
  expect(await json('runs')).toMatchObject([{ status: 'cancelled' }]);

  const patient = start('run', 'judge', 'Review', '--stdin');
  await eventually(() => expect(patient.stderr).toContain('Waiting for stdin'));
  patient.child.stdin.end('late');
  expect(await patient.ended).toMatchObject({ code: 0, stdout: 'Review\n\nlate\n' });
});
