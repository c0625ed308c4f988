// The workspace.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, turns } from '../../support/replies.js';
import { listOf } from './doors.js';

const linesOf = (count) => listOf(count, (at) => `Line ${at} of the ferry's log, with nothing to note\n`).join('');

const oneCall = (tool, args) => ({ steps: [{ [tool]: { ...args, as: 'got' } }], body: '{{ got }}' });

export const manyFiles = {
  usual: 100,
  unit: 'files',
  agents: () => ({
    idle: { steps: [{ LS: { path: '.' } }], body: 'Listed' },
    grepper: oneCall('Grep', { pattern: 'needle', output_mode: 'content' }),
    'shell-grepper': oneCall('Bash', { command: 'grep -r needle . | wc -l' }),
    'shell-writer': oneCall('Bash', { command: 'for f in *.txt; do echo done > "out/$f"; done; ls out | wc -l' }),
  }),
  async run(size, { time, run, cli, http, folder }) {
    const files = Object.fromEntries(listOf(size, (at) => [`${at}.txt`, `${linesOf(40)}needle ${at}\n`]));
    const { id } = await time('Upload files', 'HTTP', () => run('idle', { files }));
    const home = mkdtempSync(join(folder, 'files-'));
    mkdirSync(join(home, 'in'));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(home, 'in', name), text);
    await time('`run --file`', 'CLI', () => cli('run', 'idle', '--file', join(home, 'in')));
    await time('`show --out`', 'CLI', () => cli('show', id, '--out', join(home, 'out/')));
    assert.equal(readdirSync(join(home, 'out')).length, size + 1);
    const found = await time('`Grep` over files', 'HTTP', () => run('grepper', { files }));
    assert.equal(found.report.match(/needle/g).length, size);
    const read = await time('`Bash` reads files', 'HTTP', () => run('shell-grepper', { files }));
    assert.equal(Number(read.report), size);
    const withFolder = { files: { ...files, 'out/first': 'x' } };
    const wrote = await time('`Bash` writes files', 'HTTP', () => run('shell-writer', withFolder));
    assert.equal(Number(wrote.report), size + 1);
    await time('Delete a run with files', 'HTTP', () => http.delete(wrote.id));
  },
};

export const largeFile = {
  usual: 5000,
  unit: 'lines',
  agents: () => ({
    editor: { tools: 'Read, Edit, Grep' },
    'shell-sorter': oneCall('Bash', { command: 'sort log.txt | uniq | wc -l' }),
  }),
  async run(size, { edaha, time, run }) {
    const files = { 'log.txt': `${linesOf(size)}needle\n` };
    edaha.script({
      editor: turns(
        call('Read', { file_path: 'log.txt' }),
        call('Edit', { file_path: 'log.txt', old_string: 'needle', new_string: 'thread' }),
        call('Grep', { pattern: 'thr[e]ad', output_mode: 'content' }),
        ({ results }) => results[0].text,
      ),
    });
    const edited = await time('`Read`, `Edit` and `Grep` a file', 'HTTP', () => run('editor', { prompt: 'Go', files }));
    assert.match(edited.report, /thread/);
    const sorted = await time('`Bash` sorts a file', 'HTTP', () => run('shell-sorter', { files }));
    assert.equal(Number(sorted.report), size + 1);
  },
};

export const appends = {
  usual: 200,
  unit: 'appends',
  agents: () => ({ appender: { tools: 'Write' } }),
  async run(size, { edaha, time, run, http }) {
    const links = listOf(size, (at) => `https://example.com/story/${at}`);
    const writes = links.map((link) => call('Write', { file_path: 'log.md', content: `${link}\n`, append: true }));
    edaha.script({ appender: turns(writes, 'Written') });
    const { id } = await time('Appends, each with a link', 'HTTP', () => run('appender', { prompt: links.join(' ') }));
    assert.equal(new TextDecoder().decode(await http.file(id, 'log.md')), `${links.join('\n')}\n`);
  },
};

export const fileCalls = {
  usual: 150,
  unit: 'calls',
  agents: () => ({ scribe: { tools: 'Write, Read, Edit' } }),
  async run(size, { edaha, time, run }) {
    const paths = listOf(size, (at) => `notes/${at}.md`);
    const files = Object.fromEntries(paths.map((path) => [path, 'Draft']));
    const calls = { Write: { content: 'Final' }, Read: {}, Edit: { old_string: 'Draft', new_string: 'Final' } };
    for (const [tool, args] of Object.entries(calls)) {
      const made = paths.map((file_path) => call(tool, { file_path, ...args }));
      edaha.script({ scribe: turns(made, ({ results }) => `${results.filter(({ isError }) => !isError).length}`) });
      const { report } = await time(`\`${tool}\` each file`, 'HTTP', () => run('scribe', { prompt: 'Go', files }));
      assert.equal(Number(report), size);
    }
  },
};
