import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, project } from './project.js';

const MB = 2 ** 20;

test('a full disk is named as the cause, by commands and over HTTP', async ({ skip }) => {
  const { edaha, start, path, env } = await project({ writer: { tools: [] } }, { writer: 'Done.' });
  mkdirSync(path('.edaha'));
  const mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', path('.edaha')]);
  skip(mounted.status !== 0, 'It takes the right to mount a small disk.');
  onTestFinished(() => void spawnSync('umount', ['-l', path('.edaha')]));
  const fill = () => expect(() => writeFileSync(path('.edaha/filler'), Buffer.alloc(5 * MB))).toThrow('ENOSPC');
  const refused = { code: 1, stderr: expect.stringMatching(/The disk that holds .*\.edaha is full/) };

  fill();
  expect(await edaha('run', 'writer', 'Go')).toMatchObject(refused);
  rmSync(path('.edaha/filler'));

  env.EDAHA_TOKEN = 'token';
  const dev = start('dev', '--port', '0');
  await eventually(() => expect(dev.stdout).toContain('Open '));
  fill();
  const request = { method: 'POST', headers: { authorization: 'Bearer token' }, body: '{"agent": "writer"}' };
  const response = await fetch(`${/at (http\S+)/.exec(dev.stdout)[1]}/runs`, request);
  expect([response.status, (await response.json()).error.message]).toEqual([503, refused.stderr]);
  expect(await edaha('run', 'writer', 'Go')).toMatchObject(refused);

  rmSync(path('.edaha/filler'));
  expect(await edaha('run', 'writer', 'Go')).toMatchObject({ code: 0, stdout: 'Done.\n' });
});
