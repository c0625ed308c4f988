import { existsSync, readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, turns } from '../support/index.js';
import { project } from './project.js';

const fixer = { tools: 'Write, Bash' };
const writes = (files) => Object.entries(files).map(([file_path, content]) => call('Write', { file_path, content }));

test('files that a run wrote are named, with a command that saves them', async () => {
  const { edaha, json, read } = await project({ fixer }, { fixer: turns(writes({ 'news.md': 'News' }), 'Saved.') });
  const ran = await edaha('run', 'fixer', 'Go');
  const [{ id }] = await json('runs');
  const told = `It wrote 1 file: news.md\nTo save it here: edaha show ${id} --out ./`;
  expect(ran.stderr).toContain(told);
  expect((await edaha('show', id)).stderr).toContain(told);
  expect((await edaha('show', id, '--out', './')).code).toBe(0);
  expect(read('news.md')).toBe('News');
});

test('edits made during a run are kept, and so is what the run made of the same files', async () => {
  const { edaha, write, read, path } = await project(
    { fixer },
    {
      fixer: turns(() => {
        write({ 'src/idle.js': 'edited', 'src/same.js': 'edited', 'src/both.js': 'edited' });
        write({ 'new.txt': 'edited', 'report.md': 'edited' });
        rmSync(path('src/deleted.js'));
        const changed = ['src/fixed.js', 'src/both.js', 'new.txt', 'old.txt', '.git/hooks/pre-commit', 'old.md/a.txt'];
        return [
          ...writes({ 'src/same.js': 'first', ...Object.fromEntries(changed.map((name) => [name, 'by the run'])) }),
          call('Bash', { command: 'rm src/removed.js' }),
        ];
      }, 'Fixed.'),
    },
  );
  for (const name of ['idle', 'same', 'both', 'fixed', 'deleted', 'removed']) write({ [`src/${name}.js`]: 'first' });
  write({ 'old.txt': 'never uploaded', 'old.md': 'a file' });

  const { code, stdout, stderr } = await edaha('run', 'fixer', 'Go', '--file', 'src', '--out', './', '--json');
  const { id, status } = JSON.parse(stdout);
  expect({ code, status }).toEqual({ code: 4, status: 'done' });
  expect(Object.fromEntries(readdirSync(path('src')).map((name) => [name, read(`src/${name}`)]))).toEqual({
    'idle.js': 'edited',
    'same.js': 'edited',
    'both.js': 'edited',
    [`both-${id}.js`]: 'by the run',
    'fixed.js': 'by the run',
    'removed.js': 'first',
  });
  expect(['new.txt', `new-${id}.txt`, 'report.md', 'old.txt'].map(read)).toEqual([
    'edited',
    'by the run',
    'edited',
    'by the run',
  ]);
  expect(read(`report-${id}.md`)).toContain('Fixed.');
  expect(read(`${/Replaced old.txt. What was there is in (.*)/.exec(stderr)[1]}/old.txt`)).toBe('never uploaded');
  expect(existsSync(path('.git'))).toBe(false);
  expect(stderr.match(/(?<=^Conflict: )\S+/gm).toSorted()).toEqual([
    '.git/hooks/pre-commit',
    'new.txt',
    'old.md/a.txt',
    'report.md',
    'src/both.js',
  ]);
  expect(stderr).toContain('The run removed src/removed.js');

  write({ [`src/both-${id}.js`]: 'merged' });
  expect((await edaha('show', id, '--out', './')).code).toBe(4);
  expect(['src/both.js', `src/both-${id}.js`, `src/both-${id}-2.js`].map(read)).toEqual([
    'edited',
    'merged',
    'by the run',
  ]);

  expect((await edaha('show', id, '--out', 'all/')).code).toBe(0);
  expect(['all/src/idle.js', 'all/src/deleted.js', 'all/old.md/a.txt'].map(read)).toEqual([
    'first',
    'first',
    'by the run',
  ]);
});

test("a later run replaces an earlier one's output, its copies of uploads included", async () => {
  const { edaha, write, read } = await project(
    { fixer },
    { fixer: turns(({ prompt }) => writes({ 'post.md': prompt.match(/\w+day/)[0] }), 'Written.') },
  );
  for (const day of ['Monday', 'Tuesday']) {
    write({ 'notes.md': day });
    const { code, stderr } = await edaha('run', 'fixer', day, '--file', 'notes.md', '--out', 'out/');
    expect([code, read('out/post.md'), read('out/notes.md')]).toEqual([0, day, day]);
    expect(stderr).not.toContain('Replaced');
  }
});

test('a resume replaces the report that its run saved, unless that was edited', async () => {
  const fan = {
    tools: 'Agent(writer)',
    input: { topics: { type: 'array' } },
    steps: [{ Agent: { subagent_type: 'writer', each: 'input.topics', prompt: '{{ item }}', as: 'pieces' } }],
    body: '{% for piece in pieces %}{{ piece.answer }};{% endfor %}',
  };
  const { edaha, json, write, read } = await project(
    { fan, writer: { tools: [] } },
    { writer: ({ prompt }) => prompt },
  );
  const { id } = await json('run', 'fan', '--input', 'topics=a,b,c', '--max-nodes', '2', '--out', 'r.md');
  expect((await edaha('resume', id, '--max-nodes', '3', '--out', 'r.md')).code).toBe(3);
  expect(read('r.md')).toContain('a;b;');
  write({ 'r.md': 'My notes' });
  expect((await edaha('resume', id, '--max-nodes', '4', '--out', 'r.md')).code).toBe(4);
  expect([read('r.md'), read(`r-${id}.md`).trim()]).toEqual(['My notes', 'a;b;c;']);
});
