// Runs one command over a workspace. It is large, so it is only ever imported on first use.
import { Bash } from 'just-bash/browser';
import { Fault, messageOf } from '../errors.ts';
import type { Permit } from '../step/permissions.ts';
import type { Listed } from './changes.ts';
import { Disk } from './disk.ts';
import { exactJq } from './jq.ts';
import { MB } from './limits.ts';
import type { File } from './read.ts';
import { ShellGuard } from './shell-guard.ts';

/** Counts do the bounding, as a deployed Worker's clock stands still while it computes. */
const LIMITS = {
  maxCommandCount: 100_000,
  maxLoopIterations: 100_000,
  maxAwkIterations: 100_000,
  maxSedIterations: 100_000,
  maxJqIterations: 1_000_000,
  maxWorkUnits: 5_000_000,
  maxArrayElements: 500_000,
  maxLiveBytes: 48 * MB,
};
const MOST_OPERATIONS = 5_000_000;
const STOPPED = new Set([124, 126]);
const LIMIT_MET = /\b(limit|exceeded|too many|deadline|maximum)\b/i;

const stopped = (why: string) => new Fault(`The command was stopped, and changed no file: ${why}`);

export interface Shell {
  files: Listed[];
  read: (paths: string[]) => Promise<File[]>;
  timeoutMs: number;
  signal: AbortSignal;
  permit: Permit;
  /** The agent's. */
  tools: string[];
}

export async function runShell(command: string, { files, read, timeoutMs, signal: stop, permit, tools }: Shell) {
  const timeout = AbortSignal.timeout(timeoutMs);
  const guard = new ShellGuard(permit, tools, command);
  const signal = AbortSignal.any([stop, timeout, guard.signal]);
  const disk = new Disk(read, (access, path) => guard.opens(access, path));
  let operations = 0;
  const bash = new Bash({
    fs: disk,
    cwd: '/',
    executionLimitProfile: 'hardened',
    executionLimits: { ...LIMITS, maxExecutionTimeMs: timeoutMs },
    // The limits above hold for each loop of awk's, and not for loops within loops. This hook sees every operation.
    coverage: {
      hit(operation) {
        guard.note(operation);
        if (++operations > MOST_OPERATIONS) throw new Error('too much work');
      },
    },
    // It would patch globals that the isolate's other steps are using.
    defenseInDepth: false,
  });
  guard.install(bash, { jq: exactJq((error) => (disk.failure ??= error)) });
  const { shown = [], hidden = [] } = Object.groupBy(files, (file) => (permit.shows(file) ? 'shown' : 'hidden'));
  await disk.mount(shown, hidden);
  const { stdout, stderr, exitCode } = await bash
    .exec(command, { signal, rawScript: true })
    .catch((error: unknown) => ({ stdout: '', stderr: messageOf(error), exitCode: undefined }));
  stop.throwIfAborted();
  if (guard.refusal) throw guard.refusal;
  if (disk.failure) throw disk.failure;
  if (timeout.aborted) throw stopped(`it took over ${timeoutMs} ms`);
  if (operations > MOST_OPERATIONS) throw stopped(`it took over ${MOST_OPERATIONS} operations`);
  if (exitCode === undefined || (STOPPED.has(exitCode) && LIMIT_MET.test(stderr)))
    throw stopped(
      stderr
        .slice(-300)
        .replace(/, increase executionLimits.*/s, '')
        .trim(),
    );
  const missed = hidden.filter(({ path }) => disk.wasSought(path));
  const changes = await disk.changes();
  const changed = new Set(changes.map(({ path }) => path));
  // A file that the shell did not see must not be replaced as if it were new.
  for (const { path } of hidden) if (changed.has(path)) permit.require('read', [path]);
  permit.requireAll(['write'], [...changed]);
  return { stdout, stderr, exitCode, changes, fetched: [...disk.fetched.values()], missed };
}
