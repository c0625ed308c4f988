import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, httpError, inOrder, turns } from '../support/index.js';
import { inShell, project, temporaryFolder } from './project.js';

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
  expect(read(`${/Replaced old.txt, src\/fixed.js. What was there is in (.*)/.exec(stderr)[1]}/old.txt`)).toBe(
    'never uploaded',
  );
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

test("a later run replaces an earlier one's output, and an unchanged upload replaces nothing", async () => {
  const { edaha, write, read } = await project(
    { fixer },
    { fixer: turns(({ prompt }) => writes({ 'post.md': prompt.match(/\w+day/)[0] }), 'Written.') },
  );
  for (const day of ['Monday', 'Tuesday']) {
    write({ 'notes.md': day });
    const { code } = await edaha('run', 'fixer', day, '--file', 'notes.md', '--out', 'out/');
    expect([code, read('out/post.md'), read('out/notes.md')]).toEqual([0, day, 'Monday']);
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
  expect(await edaha('resume', id, '--max-nodes', '3', '--out', 'r.md')).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/edaha resume .* --out r\.md\n/),
  });
  expect(read('r.md')).toContain('a;b;');
  write({ 'r.md': 'My notes' });
  expect((await edaha('resume', id, '--max-nodes', '4', '--out', 'r.md')).code).toBe(4);
  expect([read('r.md'), read(`r-${id}.md`).trim()]).toEqual(['My notes', 'a;b;c;']);
});

const conflictsIn = (stderr) => stderr.match(/(?<=^Conflict: )\S+/gm).toSorted();

test('a rehearsal replaces nothing, and its hint saves apart', async () => {
  const { edaha, json, write, read } = await project({
    writer: { steps: [{ Write: { file_path: 'post.md', content: 'Sample' } }], body: 'Written' },
  });
  write({ 'post.md': 'Mine', 'report.md': 'Mine too' });
  expect((await edaha('run', 'writer', '--file', '.', '--rehearse', '--out', './')).code).toBe(4);
  const [{ id }] = await json('runs', '--rehearse');
  const { stderr } = await edaha('show', id, '--rehearse', '--out', 'post.md');
  expect(['post.md', 'report.md', `post-${id}.md`].map(read)).toEqual(['Mine', 'Mine too', 'Sample']);
  expect(stderr).toContain(`show ${id} --out rehearsal-${id}/ --rehearse`);
});

test('a changed upload replaces only the file that it came from, and not one that has gone', async () => {
  const { edaha, write, read, path } = await project(
    { fixer },
    {
      fixer: turns(() => {
        renameSync(path('src/old.js'), path('src/new.js'));
        return writes({ 'README.md': 'Edited', 'src/old.js': 'Edited' });
      }, 'Done.'),
    },
  );
  write({ 'README.md': 'Same', 'docs/README.md': 'Same', 'src/old.js': 'Code' });
  const { code, stderr } = await edaha(
    'run',
    'fixer',
    'Go',
    '--file',
    'docs/README.md',
    '--file',
    'src',
    '--out',
    './',
  );
  expect([code, read('README.md'), existsSync(path('src/old.js'))]).toEqual([4, 'Same', false]);
  expect(conflictsIn(stderr)).toEqual(['README.md', 'src/old.js']);
  expect(read(/README-\w+\.md/.exec(stderr)[0])).toBe('Edited');
});

test.each(['with', 'without'])(
  '%s git, a run writes over nothing that it was not shown, nor through links',
  async (git) => {
    const refused = '.claude/settings.json .env .envrc .mcp.json away/a.txt link.txt local.json prod.env'.split(' ');
    const { edaha, read, path } = await project(
      { fixer },
      { fixer: turns(writes(Object.fromEntries([...refused, 'a.txt'].map((name) => [name, 'By the run']))), 'Done.') },
    );
    const away = temporaryFolder();
    writeFileSync(path('.gitignore'), 'local.json\n');
    for (const name of ['.env', 'prod.env', 'local.json', 'a.txt']) writeFileSync(path(name), 'Mine');
    symlinkSync(away, path('away'));
    symlinkSync(`${away}/b.txt`, path('link.txt'));
    if (git === 'with') execFileSync('git', ['init'], { cwd: path(), stdio: 'ignore' });
    const { code, stderr } = await edaha('run', 'fixer', 'Go', '--file', '.', '--out', './');
    expect([code, ...conflictsIn(stderr)]).toEqual([4, ...refused]);
    expect(['.env', 'prod.env', 'local.json', 'a.txt'].map(read)).toEqual(['Mine', 'Mine', 'Mine', 'By the run']);
    expect(['.claude', '.envrc', '.mcp.json'].filter((name) => existsSync(path(name)))).toEqual([]);
    expect(readdirSync(away)).toEqual([]);
  },
);

test("a report is backed up as it is replaced, and backups don't last for ever", async () => {
  const { edaha, json, write, read, path } = await project({ fixer }, { fixer: inOrder('Good.', httpError(400)) });
  write({ '.edaha/replaced/2020-01-01T000000.000Z-run/r.md': 'Ancient' });
  await edaha('delete', (await json('run', 'fixer', 'Go', '--out', 'r.md')).id);
  const { stderr } = await edaha('run', 'fixer', 'Go', '--out', 'r.md');
  expect(read(`${/What was there is in (.*)/.exec(stderr)[1]}/r.md`).trim()).toBe('Good.');
  expect(readdirSync(path('.edaha/replaced'))).toHaveLength(1);
});

test('a stream is added to', async () => {
  const here = await project({ fixer }, { fixer: 'Good.' });
  here.write({ 'log.txt': 'Earlier\n' });
  await inShell(here, 'for out in stdout fd/3; do edaha run fixer Go --out /dev/$out >> log.txt 3>> other.txt; done');
  expect(here.read('log.txt')).toMatch(/^Earlier\nGood\.\s*$/);
  expect(here.read('other.txt').trim()).toBe('Good.');
});
