// EDAHA_CRASH_RUNS=20 runs the long version.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { test, vi } from 'vitest';
import { call, startModel, writeAgents } from '../support/index.js';
import { queryRuns } from './state.js';

const RUNS = Number(process.env.EDAHA_CRASH_RUNS ?? 2);
const RECOVERY_MS = 15_000;
const DESKS = ['a', 'b', 'c'];
const ITEMS = [1, 2, 3, 4];
const CALLS = 2 + DESKS.length * (1 + 2 * ITEMS.length);

const AGENTS = {
  lead: { tools: 'Agent' },
  middle: { steps: [{ Agent: { subagent_type: 'desk', prompt: '{{ prompt }}' } }, { Return: { value: 'r1' } }] },
  desk: { tools: 'Agent' },
  leaf: { tools: 'Write' },
};

const start = (subagent_type, prompt) => call('Agent', { subagent_type, prompt, as: prompt.replace('-', '_') });
const gather = (names) => call('Return', { template: names.map((name) => `{{ ${name} }}`).join(' ') });
const REPORT = `${DESKS.flatMap((desk) => ITEMS.map((item) => `${desk}${item}done`)).join(' ')}\n`;

function replyTo({ prompt, turn }) {
  if (prompt === 'go') return turn === 1 ? DESKS.map((desk) => start('middle', desk)) : [gather(DESKS)];
  const leaves = ITEMS.map((item) => prompt + item);
  if (DESKS.includes(prompt)) return [...leaves.map((leaf) => start('leaf', leaf)), gather(leaves)];
  return turn === 1
    ? [call('Write', { file_path: 'log.txt', content: `${prompt}\n`, append: true })]
    : [`${prompt}done`];
}

async function serve(options) {
  const spawnedAt = Date.now();
  const child = fork(join(import.meta.dirname, 'server.js'), [JSON.stringify(options)], {
    detached: true,
    execArgv: [],
  });
  const exited = once(child, 'exit');
  const [target] = await once(child, 'message');
  let killed;
  // The process leads a group of its own, which holds its workerd.
  const kill = () => (killed ??= process.kill(-Number(child.pid), 'SIGKILL') && exited);
  return { ...target, spawnedAt, readyAt: Date.now(), kill };
}

/** The calls whose replies are stored, known by their node's prompt and their turn. */
function recordedIn(state) {
  const query = `SELECT task.data ->> 'prompt' AS prompt, substr(turn.key, 6) + 1 AS turn FROM journal turn
    JOIN journal task ON task.node = turn.node AND task.key = 'task' WHERE turn.key LIKE 'turn:%'`;
  return queryRuns(state, query).map(keyOf);
}
const keyOf = ({ prompt, turn }) => `${prompt} ${turn}`;

/** A crash comes some time after so many of the calls have been asked for. */
const crash = fc.record({ calls: fc.nat(CALLS), ms: fc.nat(150) });
const cases = await fc.sample(fc.noBias(fc.array(crash, { minLength: 1, maxLength: 2 })), { seed: 3, numRuns: RUNS });

vi.setConfig({ maxConcurrency: 3 });

test.concurrent.for(cases.map((crashes) => ({ crashes: crashes.toSorted((a, b) => a.calls - b.calls) })))(
  'run %$ survives kill -9, and pays for no recorded reply again',
  { timeout: 120_000 },
  async ({ crashes }, { expect, onTestFinished, annotate }) => {
    const home = mkdtempSync(join(tmpdir(), 'edaha-crash-'));
    const model = await startModel({ script: async (request) => sleep((request.at % 8) * 20, replyTo(request)) });
    const vars = { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: 'test-key' };
    const options = { agents: writeAgents(join(home, 'agents'), AGENTS), state: join(home, 'state'), vars };
    let server = await serve(options);
    onTestFinished(async () => {
      await Promise.all([server.kill(), model.close()]);
      rmSync(home, { recursive: true, force: true });
    });
    const read = (path, init) =>
      fetch(server.url + path, { headers: { authorization: `Bearer ${server.token}` }, ...init });
    const { id } = await (await read('/runs', { method: 'POST', body: '{"agent": "lead", "prompt": "go"}' })).json();

    const kills = [];
    for (const { calls, ms } of crashes) {
      await vi.waitUntil(() => new Set(model.requests.map(keyOf)).size >= calls, { timeout: 40_000, interval: 5 });
      await sleep(ms);
      await server.kill();
      const recorded = recordedIn(options.state);
      server = await serve(options);
      kills.push({ recorded, askedBefore: model.requests.filter(({ at }) => at < server.spawnedAt).length });
    }

    // The list of runs is an object of its own, so watching it does not wake the run.
    const hasEnded = async () => (await (await read('/runs')).json()).runs[0]?.endedAt;
    const endedAt = await vi.waitUntil(hasEnded, { timeout: 40_000, interval: 250 });
    const run = await (await read(`/runs/${id}`)).json();
    expect(run).toMatchObject({ status: 'done', nodeCount: 1 + DESKS.length * (2 + ITEMS.length) });
    expect(await (await read(`/runs/${id}/report`)).text()).toBe(REPORT);
    const log = await (await read(`/runs/${id}/files/log.txt`)).text();
    expect(log.trim().split('\n').toSorted()).toEqual(REPORT.trim().replaceAll('done', '').split(' '));
    expect(endedAt - server.readyAt).toBeLessThan(RECOVERY_MS);

    const asked = model.requests.map(keyOf);
    for (const { recorded, askedBefore } of kills)
      expect(asked.slice(askedBefore).filter((key) => recorded.includes(key))).toEqual([]);
    expect(recordedIn(options.state).toSorted()).toEqual([...new Set(asked)].toSorted());
    expect(run.usage.calls).toBeGreaterThanOrEqual(asked.length);
    model.verify();
    const recorded = kills.map((kill) => kill.recorded.length).join(' and ');
    const figures = `${asked.length - CALLS} in flight repeated, ended ${endedAt - server.spawnedAt} ms after the restart`;
    await annotate(`Killed with ${recorded} of ${CALLS} replies stored, ${figures}`);
  },
);
