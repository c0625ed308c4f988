// One node with a long journal.
import assert from 'node:assert/strict';
import { call, httpError, inOrder, turns } from '../../support/replies.js';
import { rss } from '../../support/web.js';
import { listOf } from './doors.js';

const NUMBERS = { numbers: { type: 'array', items: { type: 'integer' }, default: [1, 2, 3] } };
const FIRST = { from: 'input.numbers', limit: 1 };

/** The model is sent the whole history each turn, so here and in the next two cases the job grows more than tenfold. */
export const manyTurns = {
  usual: 20,
  unit: 'turns',
  agents: () => ({ plodder: { tools: 'Select', maxTurns: 1000, input: NUMBERS } }),
  async run(size, { edaha, time, run, http, cli }) {
    edaha.script({ plodder: ({ turn }) => (turn < size ? call('Select', { ...FIRST, limit: turn }) : 'Done') });
    const { id, usage } = await time('A node of many turns', 'HTTP', () => run('plodder', { prompt: 'Go' }));
    assert.equal(usage.calls, size);
    assert.equal((await time("A node's turns", 'HTTP', () => http.node(id, 'root'))).turns.length, size);
    assert.equal(JSON.parse(await time("A node's turns", 'CLI', () => cli('show', id, 'root'))).turns.length, size);
  },
};

export const research = {
  usual: 8,
  unit: 'feeds read',
  agents: () => ({ researcher: { tools: 'WebFetch, Write', maxTurns: 1000 } }),
  async run(size, { edaha, time, run }) {
    const stories = (url) => listOf(100, (at) => ({ title: `Story ${at}`, link: `${url}/${at}` }));
    edaha.web({ '*': ({ url }) => rss(stories(url)) });
    const readAndNote = (url) => [
      call('WebFetch', { url }),
      call('Write', { file_path: 'notes.md', content: `${url}/7\n`, append: true }),
    ];
    const replies = listOf(size, (at) => readAndNote(`https://example.com/feed/${at}`)).flat();
    edaha.script({ researcher: turns(...replies, 'Done') });
    const { usage } = await time('Read and take notes, by turns', 'HTTP', () => run('researcher', { prompt: 'Go' }));
    assert.equal(usage.calls, size * 2 + 1);
  },
};

export const conversation = {
  usual: 10,
  unit: 'messages',
  agents: () => ({ talker: { tools: [] } }),
  async run(size, { edaha, time, run, http, reach }) {
    edaha.script({ talker: ({ turn }) => `Reply ${turn}. ${'There is more to say. '.repeat(40)}` });
    const { id } = await run('talker', { prompt: 'Hello' });
    await time('A long conversation', 'HTTP', async () => {
      for (const at of listOf(size)) {
        await http.message(id, `Message ${at}`);
        assert.ok((await reach(id)).report.startsWith(`Reply ${at + 2}.`));
      }
    });
  },
};

export const manySteps = {
  usual: 300,
  unit: 'steps',
  agents: (size) => ({
    [`steps-${size}`]: {
      input: NUMBERS,
      steps: listOf(size, () => ({ Select: { ...FIRST } })),
      body: `{{ r${size} }}`,
    },
  }),
  async run(size, { time, run }) {
    assert.match((await time('Many steps', 'HTTP', () => run(`steps-${size}`))).report, /1/);
  },
};

export const manyCalls = {
  usual: 300,
  unit: 'calls',
  agents: () => ({ caller: { tools: 'Agent(helper)' }, helper: { tools: [] } }),
  async run(size, { edaha, time, run }) {
    const calls = listOf(size, (at) =>
      call('Agent', { subagent_type: 'helper', prompt: `Task ${at}`, description: `Part ${at}` }),
    );
    edaha.script({ caller: turns(calls, 'Done'), helper: 'Helped' });
    const { nodeCount } = await time('Many calls in a reply', 'HTTP', () => run('caller', { prompt: 'Go' }));
    assert.equal(nodeCount, size + 1);
    edaha.script({
      caller: turns(calls, calls, 'Done'),
      helper: inOrder(...calls.map(() => httpError(400)), 'Helped'),
    });
    await time('Many calls that fail, and are repeated', 'HTTP', () => run('caller', { prompt: 'Go' }));
  },
};

export const chainedSteps = {
  usual: 30,
  unit: 'steps',
  agents: (size) => ({
    [`chain-${size}`]: {
      steps: listOf(size, (at) => ({ Agent: { subagent_type: 'helper', prompt: `Task ${at}` } })),
      body: 'Done',
    },
  }),
  async run(size, { edaha, time, run }) {
    edaha.script({ helper: 'Helped' });
    assert.equal(
      (await time('Steps that each wait for a child', 'HTTP', () => run(`chain-${size}`))).nodeCount,
      size + 1,
    );
  },
};

export const confinedFetches = {
  usual: 50,
  unit: 'calls',
  agents: () => ({ browser: {} }),
  async run(size, { edaha, time, run }) {
    const pageAt = (url) => listOf(50, (at) => `See ${url}/${at} too.`).join('\n');
    edaha.web({ '*': ({ url }) => pageAt(url) });
    const urls = listOf(size, (at) => `https://example.com/page/${at}`);
    const fetches = (suffix) => urls.map((url) => call('WebFetch', { url: url + suffix }));
    edaha.script({ browser: turns(fetches(''), fetches('/7'), 'Done') });
    await time('Fetch only links that were seen', 'HTTP', () => run('browser', { prompt: urls.join(' ') }));
    assert.equal(edaha.fetched.length, size * 2);
  },
};

export const questionsInTurn = {
  usual: 30,
  unit: 'questions',
  agents: () => ({ interviewer: { tools: 'AskUserQuestion' } }),
  async run(size, { edaha, time, run, http, reach }) {
    const calls = listOf(size, (at) => call('AskUserQuestion', { questions: [{ question: `Question ${at}?` }] }));
    edaha.script({ interviewer: turns(calls, 'Thanks') });
    await time("Answer one node's questions", 'HTTP', async () => {
      const { id } = await run('interviewer', { prompt: 'Go' }, 'waiting');
      for (const _ of calls) await http.answer(id, (await reach(id, 'waiting')).questions[0].id, 'This');
      await reach(id);
    });
  },
};

const TOOLS_FILE = `import { defineTool } from 'edaha';
import * as z from 'zod';

const lookUp = defineTool({
  name: 'LookUp',
  description: 'Looks up an order.',
  input: z.object({ order: z.number() }),
  readOnly: true,
  run: ({ order }) => order,
});

export default [lookUp];`;

export const ownTools = {
  usual: 200,
  unit: 'calls',
  agents: () => ({ 'tools.ts': TOOLS_FILE, clerk: { tools: 'LookUp' } }),
  async run(size, { edaha, time, run }) {
    const callsFrom = (first) => listOf(size / 2, (at) => call('LookUp', { order: first + at }));
    const countDone = ({ history }) => `${history.filter(({ isError }) => !isError).length}`;
    edaha.script({ clerk: turns(callsFrom(0), callsFrom(size), countDone) });
    assert.equal(Number((await time('Your own tool', 'HTTP', () => run('clerk', { prompt: 'Go' }))).report), size);
  },
};
