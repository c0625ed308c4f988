// A host takes a quarter of a second to load. Started early, it does so while the command reads the agent files.
import { type ChildProcess, spawn } from 'node:child_process';
import { packaged } from './package.ts';

let spare: ChildProcess | undefined;

/** It touches nothing until it is sent a state, and ends with this process if it never is. */
const spawnHost = () =>
  spawn(process.execPath, [packaged('dist/cli/host.js')], {
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });

export function readySpareHost(): void {
  spare = spawnHost();
  spare.unref();
  spare.channel?.unref();
  process.once('exit', dismissSpareHost);
}

export function dismissSpareHost(): void {
  spare?.kill();
  spare = undefined;
}

export function takeHost(): ChildProcess {
  const host = spare?.connected ? spare : spawnHost();
  spare = undefined;
  host.ref();
  return host;
}
