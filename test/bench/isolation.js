// What keeps a measured program from the network, the user's keys and the user's files.
import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const WITH_LOOPBACK = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

export const hasOnlyLoopback = () =>
  Object.values(networkInterfaces()).every((addresses) => addresses.every(({ internal }) => internal));

/** Runs this program again in a network namespace, and gives its exit code; or nothing, where there are none. */
export function rerunInNamespace() {
  const inNamespace = (flags, command, options) => spawnSync('unshare', [flags, ...WITH_LOOPBACK, ...command], options);
  // Anyone but root needs a user namespace too.
  const flags = ['-n', '-rn'].find((tried) => inNamespace(tried, ['true']).status === 0);
  return flags && (inNamespace(flags, process.argv, { stdio: 'inherit' }).status ?? 1);
}

export const settingsFor = (meter) => ({
  ANTHROPIC_API_KEY: 'dummy',
  ANTHROPIC_BASE_URL: meter.url,
  EDAHA_ALLOW_HOSTS: new URL(meter.url).host,
});

export const makeScratch = () => mkdtempSync(join(tmpdir(), 'edaha-bench-'));

/** Options for a child process: a new home, and nothing from this environment. */
export function sandbox({ meter, scratch }, vars) {
  const home = mkdtempSync(join(scratch, 'home-'));
  const PATH = [dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
  return { cwd: home, env: { PATH, HOME: home, TMPDIR: home, LANG: 'C.UTF-8', ...settingsFor(meter), ...vars } };
}
