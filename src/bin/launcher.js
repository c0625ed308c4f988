// Plain JavaScript, as this folder has to run on a Node that is too old for the rest.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { constants, homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
export const nodeIsRecent = major > 22 || (major === 22 && minor >= 19);

/** @param {string} reason */
function giveUp(reason) {
  console.error(`edaha needs Node 22.19 or newer and this is ${process.versions.node}${reason}`);
  process.exit(1);
}

/**
 * A conda prefix cannot be moved, so each installer fills one of its own and the first to finish links to it.
 * @param {string} link
 */
function installNode(link) {
  if (spawnSync('micromamba', ['--version']).error) giveUp(': install it from https://nodejs.org');
  console.error(`Installing Node 24 from conda-forge into ${dirname(link)} (once).`);
  mkdirSync(dirname(link), { recursive: true });
  const folder = mkdtempSync(`${link}-`);
  const prefix = join(folder, 'env');
  const args = ['create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge', 'nodejs=24'];
  // A package cache of its own too, as two installers would trip over a shared one.
  const env = { ...process.env, CONDA_PKGS_DIRS: join(folder, 'packages') };
  const { status } = spawnSync('micromamba', args, { env, stdio: ['ignore', 2, 2] });
  rmSync(env.CONDA_PKGS_DIRS, { recursive: true, force: true });
  // A link whose installation has been cleared away.
  if (!existsSync(link)) rmSync(link, { force: true });
  try {
    if (status === 0) return symlinkSync(prefix, link, 'junction');
  } catch (error) {
    if (!existsSync(link)) throw error;
  }
  rmSync(folder, { recursive: true, force: true });
  if (!existsSync(link)) giveUp('; micromamba could not install it, so get it from https://nodejs.org');
}

function recentNode() {
  if (nodeIsRecent) return process.execPath;
  const link = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'edaha', 'node-24');
  const node = join(link, process.platform === 'win32' ? 'node.exe' : 'bin/node');
  if (!existsSync(node)) installNode(link);
  return node;
}

/**
 * Runs a recent Node in this process's place: signals go to it, and its ending becomes ours.
 * @param {string[]} args
 * @param {{tether?: boolean}} options `tether` opens a channel, by whose closing the child learns that we were killed.
 */
export function launch(args, { tether = false } = {}) {
  const node = recentNode();
  const child = spawn(node, args, {
    stdio: tether ? [0, 1, 2, 'ipc'] : 'inherit',
    env: { ...process.env, PATH: `${dirname(node)}${delimiter}${process.env.PATH}` },
  });
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
}
