import { AsyncLocalStorage } from 'node:async_hooks';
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

const starter = new AsyncLocalStorage<(workerd: ChildProcess) => void>();
let watching = false;

function adopt(child: ChildProcess) {
  const notice = starter.getStore();
  child.once('spawn', () => {
    if (basename(child.spawnfile, '.exe') !== 'workerd') return;
    if (process.platform !== 'win32') tether(child);
    notice?.(child);
  });
}

/**
 * Makes each workerd that `start` starts die with this process, even by `kill -9`; Windows does so by itself. `notice` is
 * given each of them.
 */
export function withoutOrphans<Value>(start: () => Value, notice = (_workerd: ChildProcess) => {}): Value {
  // miniflare keeps its child process to itself, and starts another when one crashes.
  if (!watching) subscribe('child_process', (message) => adopt((message as { process: ChildProcess }).process));
  watching = true;
  return starter.run(notice, start);
}
