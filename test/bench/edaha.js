// edaha as a runtime to measure: a warm server, or a whole command.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createClient } from '../../src/client/index.ts';
import { startLocal } from '../../src/local/index.ts';
import { inspect } from './inspector.js';
import { sandbox, settingsFor } from './isolation.js';

const BIN = join(import.meta.dirname, '../../src/bin/edaha.js');

/** Gives a function that starts a server. Its inspector is open only when asked for, as it may cost time. */
export const edahaServer =
  (agents, { vars, inspected } = {}) =>
  async (bench) => {
    const isInspected = inspected || bench.profile;
    const local = await startLocal({ agents, vars: { ...settingsFor(bench.meter), ...vars }, inspect: isInspected });
    const inspector = isInspected ? await inspect(local.miniflare) : undefined;
    const client = createClient(local);

    async function reportOf(id) {
      let run;
      do run = await client.run(id, { wait: 60, nodes: false });
      while (run.status === 'running');
      assert.equal(run.status, 'done', `The run is ${run.status}: ${run.reason}`);
      return client.report(id);
    }

    return {
      name: 'edaha',
      url: local.url,
      inspector,
      start: (request) => client.start(request),
      summaryOf: (id) => client.run(id, { nodes: false }),
      reportOf,
      run: async (request) => reportOf(await client.start(request)),
      async observe(work) {
        if (!bench.profile) return work();
        await inspector.startProfile();
        const figures = await work();
        return { ...figures, profile: await inspector.stopProfile() };
      },
      async close() {
        inspector?.close();
        await local.close();
      },
    };
  };

/** Gives what the command printed. */
export const command = async (args, place) =>
  (await promisify(execFile)(process.execPath, [BIN, ...args], place)).stdout;

/** Each run starts a server and stops it, in a folder that has been used before. */
export const edahaCommand = (agents) => (bench) => {
  const place = sandbox(bench);
  return {
    name: 'edaha run',
    run({ agent, input }) {
      const inputs = Object.entries(input).flatMap(([name, value]) => ['--input', `${name}=${JSON.stringify(value)}`]);
      return command(['run', agent, '--agents', agents, ...inputs], place);
    },
    close() {},
  };
};
