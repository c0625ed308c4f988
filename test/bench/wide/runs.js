// Big runs, many runs and many agents.
import assert from 'node:assert/strict';
import { drawTree } from '../../../src/cli/live/frame.ts';
import { grow } from '../../../src/client/tree.ts';
import { call, httpError, turns } from '../../support/replies.js';
import { LIMITS, listOf } from './doors.js';

const fanOut = (child) => ({
  input: { numbers: { type: 'array', items: { type: 'integer' } } },
  steps: [{ Agent: { subagent_type: child, each: 'input.numbers', prompt: 'Task {{ item }}', as: 'done' } }],
  body: '{{ done.size }}',
});

async function follow(http, id) {
  const tree = new Map();
  for await (const { nodes } of http.events(id)) {
    drawTree(grow(tree, nodes), { width: 120, height: 40, now: Date.now() });
  }
  return tree;
}

export const bigRun = {
  usual: 500,
  unit: 'nodes',
  agents: () => ({ fan: fanOut('leaf'), leaf: { tools: [] } }),
  async run(size, { edaha, time, http, reach, cli, mcp }) {
    edaha.script({ leaf: ({ prompt }) => (prompt.endsWith('0') ? httpError(400) : 'Done') });
    const id = await http.start({ agent: 'fan', input: { numbers: listOf(size) }, limits: LIMITS });
    const live = await time('A run with its live tree', 'HTTP', () => follow(http, id));
    assert.equal(live.size, size + 1);
    await reach(id, 'partial');
    edaha.script({ leaf: 'Done' });
    const resumed = await time('Resume, a tenth having failed', 'HTTP', () => http.resume(id).then(() => reach(id)));
    assert.equal(Number(resumed.report), size);
    assert.equal((await time('Replay the events', 'HTTP', () => follow(http, id))).size, size + 1);
    assert.equal((await time('Show a run', 'HTTP', () => http.run(id))).nodes.length, size + 1);
    assert.equal(Number(await time('Show a run', 'CLI', () => cli('show', id))), size);
    assert.equal((await time('Show a run', 'MCP', () => mcp('get_run', { id }))).nodes, size + 1);
    await time('Delete a big run', 'HTTP', () => http.delete(id));
  },
};

export const questions = {
  usual: 100,
  unit: 'questions',
  agents: () => ({ survey: fanOut('asker'), asker: { tools: 'AskUserQuestion' } }),
  async run(size, { edaha, time, run, http, reach }) {
    edaha.script({ asker: turns(call('AskUserQuestion', { questions: [{ question: 'Which?' }] }), 'Thanks') });
    const ask = async () => {
      const { id } = await run('survey', { input: { numbers: listOf(size) } }, 'waiting');
      for await (const { run: now } of http.events(id)) if (now.usage.calls === size) return id;
    };
    const id = await time('Open many questions', 'HTTP', ask);
    await time('Answer half of them', 'HTTP', async () => {
      for (let left = size / 2; left > 0;) {
        const shown = (await reach(id, 'waiting')).questions.slice(0, left);
        for (const question of shown) await http.answer(id, question.id, 'This');
        left -= shown.length;
      }
      for await (const { run: now } of http.events(id)) if (now.usage.calls === size * 1.5) return;
    });
    await time('Cancel, and salvage', 'HTTP', () => http.cancel(id));
    assert.match((await reach(id, 'cancelled')).report, /Thanks/);
  },
};

/** All but one are copies of a real run's row in the list, as making 10,000 would take minutes. */
export const pastRuns = {
  usual: 1000,
  unit: 'runs',
  alone: true,
  agents: () => ({ writer: { tools: [] } }),
  async run(size, { edaha, time, run, http, cli }) {
    edaha.script({ writer: 'Written' });
    const { id } = await run('writer', { prompt: 'Go' });
    const [row] = await http.runs();
    const catalogs = await edaha.local().miniflare.getDurableObjectNamespace('CATALOG');
    const catalog = catalogs.get(catalogs.idFromName('runs'));
    for (const at of listOf(size - 1)) await catalog.put({ ...row, id: `past${at}`, createdAt: at }, 1);

    assert.equal((await time('The newest runs', 'HTTP', () => http.runs({ limit: 20 }))).length, 20);
    assert.equal((await time('The active runs', 'HTTP', () => http.runs({ active: true }))).length, 0);
    assert.equal((await time('Page through all runs', 'HTTP', () => http.runs())).length, size);
    assert.match(await time('`runs`, all of them', 'CLI', () => cli('runs', '--limit', `${size}`)), /past0\b/);
    await time('The latest report', 'HTTP', () => edaha.get('/agents/writer/report'));
    await time('One more run', 'HTTP', () => run('writer', { prompt: 'Go' }));
    await time('Delete one run', 'HTTP', () => http.delete(id));
  },
};

export const library = {
  usual: 50,
  unit: 'agents',
  alone: true,
  agents: (size) =>
    Object.fromEntries(
      listOf(size, (at) => [
        at ? `worker-${at}` : 'writer',
        { tools: 'Read, Agent', body: `You are worker ${at}. ${'List what you find in the files. '.repeat(30)}` },
      ]),
    ),
  async run(size, { edaha, time, run, http, cli, mcp, say }) {
    edaha.script(() => 'Written');
    await time('The first run, in a library', 'HTTP', () => run('writer', { prompt: 'Go' }));
    await time('A later run, in a library', 'HTTP', () => run('writer', { prompt: 'Go' }));
    await time('A later run, in a library', 'Slack', () => say('Slack', 'writer Go', 'Written'));
    assert.equal((await time('List the agents', 'HTTP', () => http.agents())).agents.length, size);
    assert.equal((await time('List the agents', 'MCP', () => mcp('list_agents'))).agents.length, size);
    assert.ok((await time('List the agents', 'CLI', () => cli('agents'))).includes(`worker-${size - 1}`));
  },
};
