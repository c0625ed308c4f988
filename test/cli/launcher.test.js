import { readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, eventually, startProcess, temporaryFolder } from './project.js';

const NODE = resolve('src/bin/node.js');
const AS_NODE_20 = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.0.0"})';

/** Stands in for micromamba: "installs" the Node that runs the tests. */
const MICROMAMBA = `#!/bin/sh
[ "$1" = create ] || exit 0
PATH=/usr/bin:/bin
sleep 0.3 && mkdir -p "$4/bin" && ln -s "${process.execPath}" "$4/bin/node"
`;

function oldMachine({ micromamba }) {
  const home = temporaryFolder();
  if (micromamba) writeFileSync(join(home, 'micromamba'), MICROMAMBA, { mode: 0o755 });
  const env = { PATH: home, XDG_CACHE_HOME: home };
  return { home, node: (...args) => startProcess(process.execPath, ['--import', AS_NODE_20, ...args], { env }) };
}

test('an old Node without micromamba says in one line what to install', async () => {
  const { code, stderr } = await oldMachine({ micromamba: false }).node(BIN, '--help').ended;
  expect(code).toBe(1);
  expect(stderr).toMatch(/^edaha needs Node 22\.19 or newer.*nodejs\.org\n$/);
});

test('two first starts at once leave one installation, and exit codes pass through', async () => {
  const { home, node } = oldMachine({ micromamba: true });
  const endings = await Promise.all([node(BIN, '--help').ended, node(BIN, 'frobnicate').ended]);
  expect(endings.map(({ code }) => code)).toEqual([0, 2]);
  expect(readdirSync(join(home, 'edaha'))).toEqual(['node-24', expect.stringMatching(/^node-24-/)]);
  expect((await node(BIN, '--help').ended).stderr).toBe('');
});

test('signals pass through', async () => {
  const script = 'process.on("SIGTERM", () => process.exit(7)); console.log("up"); setTimeout(() => {}, 30000)';
  const running = oldMachine({ micromamba: true }).node(NODE, '-e', script);
  await eventually(() => expect(running.stdout).toBe('up\n'));
  running.child.kill('SIGTERM');
  expect((await running.ended).code).toBe(7);
});

test('kill -9 of the launcher takes the command with it', async () => {
  const { home, node } = oldMachine({ micromamba: true });
  const dev = node(BIN, 'dev', '--port', '0', '--agents', home, '--state', join(home, 'state'));
  await eventually(() => expect(dev.stdout).toContain('Serving'));
  dev.child.kill('SIGKILL');
  await eventually(() => expect(readdirSync(join(home, 'state'))).not.toContain('host.json'));
});
