import { type ChildProcess, spawn } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { basename } from 'node:path';

/** A shell waits on a pipe from this process. The pipe closes however this process dies, and the shell then acts. */
function tether(child: ChildProcess) {
  const watcher = spawn('/bin/sh', ['-c', `read _; kill -9 ${child.pid}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  child.once('exit', () => watcher.kill('SIGKILL'));
}

let watching = false;

/** Makes each workerd that this process starts die with it, even by `kill -9`. Windows does so by itself. */
export function preventOrphans() {
  if (watching || process.platform === 'win32') return;
  watching = true;
  // miniflare keeps its child process to itself, and starts another when one crashes.
  subscribe('child_process', (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once('spawn', () => basename(child.spawnfile) === 'workerd' && tether(child));
  });
}
