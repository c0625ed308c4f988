import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { agentRecogniser, writeAgents } from '../support/agents.js';
import { startModel } from '../support/model.js';

export const BIN = resolve('src/bin/edaha.js');

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'edaha-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A process whose `stdout` and `stderr` grow as it prints. `ended` gives them with its exit `code`. */
export function startProcess(command, args, options) {
  const child = spawn(command, args, options);
  const seen = { child, stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (seen[name] += text));
  seen.ended = once(child, 'close').then(([code]) => ({ code, stdout: seen.stdout, stderr: seen.stderr }));
  onTestFinished(() => void child.kill('SIGKILL'));
  return seen;
}

/** Runs a shell's line, in which `edaha` is the command, in a project. */
export const inShell = ({ path, env }, line) =>
  startProcess('sh', ['-c', `edaha() { "${process.execPath}" "${BIN}" "$@"; }; ${line}`], { cwd: path(), env }).ended;

/** For one test: a folder with these agents and a scripted model, in which to run the real command. */
export async function project(agents, script) {
  const folder = temporaryFolder();
  const path = (...parts) => join(folder, ...parts);
  mkdirSync(path('agents'));
  writeAgents(path('agents'), agents);
  const model = await startModel({ script, agentOf: (request) => agentRecogniser(path('agents'))(request) });
  const env = { PATH: process.env.PATH, ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: 'test-key' };

  const hostFile = path('.edaha/host.json');
  const host = () => (existsSync(hostFile) ? JSON.parse(readFileSync(hostFile, 'utf8')).pid : null);
  onTestFinished(async () => {
    try {
      if (host()) process.kill(host());
    } catch {
      // It was already on its way out.
    }
    await model.close();
    model.verify();
  });

  const start = (...args) => startProcess(process.execPath, [BIN, ...args], { cwd: folder, env });
  const edaha = (...args) => start(...args).ended;
  return {
    path,
    env,
    model,
    start,
    edaha,
    json: async (...args) => JSON.parse((await edaha(...args, '--json')).stdout),
    /** The pid of the process that holds the state, or null. */
    host,
    write: (files) => writeAgents(folder, files),
    read: (file) => readFileSync(path(file), 'utf8'),
    /** Runs a command line on a terminal of its own, made by util-linux's `script`. */
    onTerminal: (line) =>
      startProcess(
        'script',
        ['-qec', `stty rows 24 cols 100; exec "${process.execPath}" "${BIN}" ${line}`, '/dev/null'],
        {
          cwd: folder,
          env: { ...env, TERM: 'xterm' },
        },
      ),
  };
}
