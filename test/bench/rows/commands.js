import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeAgents } from '../../support/agents.js';
import { command } from '../edaha.js';
import { sandbox } from '../isolation.js';
import { NEWS_AGENTS } from '../jobs.js';
import { repeat, timed, under } from '../measure.js';
import { xmlOf } from '../meter/feeds.js';

/** Fifty teams, each a lead and nine workers with typed inputs and outputs. */
function fiveHundredAgents() {
  const worker = {
    model: 'sonnet',
    tools: 'Read, Grep',
    input: { topic: { type: 'string' } },
    output: { findings: { type: 'array', items: { type: 'string' } } },
    body: 'Read the files on your topic, and list what you find. '.repeat(20),
  };
  const teams = Array.from({ length: 50 }, (_, team) => {
    const names = Array.from({ length: 9 }, (__, number) => `worker-${team}-${number}`);
    return [[`lead-${team}`, { tools: `Agent(${names.join(', ')})` }], ...names.map((name) => [name, worker])];
  });
  return Object.fromEntries(teams.flat());
}

export const commands = {
  title: 'Commands that need no server',
  async run(bench) {
    const place = sandbox(bench);
    const feed = join(place.cwd, 'feed.xml');
    writeFileSync(feed, xmlOf('us', '0000'));
    const many = writeAgents(join(place.cwd, 'many'), fiveHundredAgents());

    async function target(limit, name, args, expected) {
      const run = async () => {
        const { value: printed, seconds } = await timed(() => command(args, place));
        assert.match(printed, expected);
        return { seconds };
      };
      await run();
      const { seconds } = bench.record({ name, ...(await repeat(bench.runs ?? 7, run)) });
      return under(limit, 's', name, seconds);
    }

    return [
      await target(0.3, '--help', ['--help'], /\bcheck\b/),
      await target(0.3, 'check, the shipped teams', ['check', join(NEWS_AGENTS, '..')], /news-translator/),
      await target(0.3, 'feed, 100 items', ['feed', feed], /us99e0000/),
      await target(1, 'check, 500 files', ['check', many], /worker-49-8/),
    ];
  },
};
