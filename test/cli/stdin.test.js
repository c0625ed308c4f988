import { expect, test } from 'vitest';
import { call, turns } from '../support/index.js';
import { eventually, inShell, project } from './project.js';

const reader = { tools: 'Read' };
const judge = { tools: [] };
const script = {
  reader: turns(call('Read', { file_path: 'stdin.txt' }), ({ results }) => results[0].text),
  judge: ({ prompt }) => prompt,
};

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

test('a pipeline that stays silent starts no run, and a pipe that is merely held open does', async () => {
  const here = await project({ judge }, script);
  const [slow, held] = await Promise.all([
    inShell(here, '(sleep 16; echo late) | edaha run judge Slow'),
    inShell(here, 'mkfifo idle; edaha run judge Held <> idle'),
  ]);
  expect(slow).toMatchObject({ code: 2, stderr: expect.stringContaining('no run was started. --stdin waits') });
  if (process.platform === 'linux') expect(held).toMatchObject({ code: 0, stdout: 'Held\n' });
  expect(here.model.requests.map(({ prompt }) => prompt)).not.toContain('Slow');
}, 60_000);

test('steps that would drop a prompt say so, and refuse piped input', async () => {
  const listing = [{ Glob: { pattern: '*' } }];
  const here = await project({
    deaf: { steps: listing, body: 'As usual' },
    echo: { steps: listing, body: 'Got {{ prompt }}' },
    opener: { steps: [{ Read: { file_path: 'stdin.txt', as: 'text' } }], body: 'Read {{ text }}' },
  });
  const { stdout, stderr } = await inShell(
    here,
    'edaha run deaf "Only Peru" --no-stdin; for name in deaf echo opener; do echo x | edaha run $name; echo $?; done',
  );
  expect(stdout.split(/\s+/).join(' ')).toBe('As usual 2 Got x 0 Read x 0 ');
  expect(stderr.match(/your prompt has no effect, as \w+/g)).toEqual(['your prompt has no effect, as deaf']);
  expect(stderr).toContain('deaf runs steps, and none of them uses piped input');

  here.env.EDAHA_TOKEN = 'token';
  const dev = here.start('dev', '--port', '0');
  const url = await eventually(() => /at (http\S+)\s/.exec(dev.stdout)[1]);
  expect(await inShell(here, `echo x | edaha run deaf "Only Peru" --url ${url}`)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/prompt has no effect unless.*none of them uses piped input/s),
  });
});
