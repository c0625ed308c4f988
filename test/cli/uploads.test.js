import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { readUploads } from '../../src/cli/uploads.ts';
import { project, temporaryFolder } from './project.js';

test('files count towards the limit as they are sent', () => {
  const folder = temporaryFolder();
  const upload = (fill) => {
    writeFileSync(join(folder, 'file'), Buffer.alloc(16 * 2 ** 20, fill));
    return Object.keys(readUploads([join(folder, 'file')]).files);
  };
  expect(upload('a')).toEqual(['file']);
  expect(() => upload(0xff)).toThrow(/20 MB.*a third more/);
});

test('a folder is taken as git sees it, less its secrets and the state', () => {
  const folder = temporaryFolder();
  const write = (names, text = 'text') => {
    for (const name of names) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
  };
  const git = (...args) => execFileSync('git', args, { cwd: folder, stdio: 'ignore' });
  const taken = (place) =>
    Object.keys(readUploads([`${folder}/${place}`], { state: join(folder, 'state') }).files).toSorted();
  write(['.gitignore'], 'dist/\n*.log\n');
  write(['vendor/.gitignore'], 'built.js\n');
  write(['.github/ci.yml', '.env.example', '.env', 'app/.dev.vars', 'app/お茶.js', 'kept.log', 'gone.txt']);
  symlinkSync('.env', join(folder, 'link.txt'));
  git('init');
  git('init', 'vendor');
  git('add', '-f', '.github', '.env.example', '.env', 'app', 'kept.log', 'gone.txt', 'link.txt');
  rmSync(join(folder, 'gone.txt'));
  write(['new.txt', 'app/debug.log', 'dist/out.js', 'vendor/lib.js', 'vendor/built.js']);
  write(['node_modules/x/index.js', '.edaha/host.json', 'state/host.json']);

  expect(taken('.')).toEqual([
    '.env.example',
    '.github/ci.yml',
    '.gitignore',
    'app/お茶.js',
    'kept.log',
    'new.txt',
    'vendor/.gitignore',
    'vendor/lib.js',
  ]);
  expect(taken('app')).toEqual(['app/お茶.js']);
  expect(taken('dist')).toEqual(['dist/out.js']);
  expect(taken('.env')).toEqual(['.env']);
});

test('with no git, .gitignore still holds, keys stay behind, and links are named', async () => {
  const { edaha, write, path } = await project({
    lister: { steps: [{ Glob: { pattern: '**', as: 'all' } }], body: '{{ all | join: " " }}' },
  });
  for (const name of 'a.txt id_rsa.pub tls.pem prod.env built/x.js app/a.log app/kept.log'.split(' '))
    write({ [name]: 'text' });
  writeFileSync(path('id_rsa'), 'text');
  writeFileSync(path('.gitignore'), 'agents/\n*.log\nbuilt/\n');
  writeFileSync(path('app/.gitignore'), '!kept.log\n');
  symlinkSync('a.txt', path('link.txt'));
  const { stdout, stderr } = await edaha('run', 'lister', '--file', '.');
  expect(stdout.trim()).toBe('a.txt app/kept.log id_rsa.pub');
  expect(stderr).toContain('they may hold secrets: id_rsa, prod.env, tls.pem.');
  expect(stderr).toContain('they are links: link.txt.');
  expect(Object.keys(readUploads([path('app'), path('built')]).files)).toEqual(['app/kept.log', 'built/x.js']);
});
