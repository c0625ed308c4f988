import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { project } from '../cli/project.js';
import { call, httpError, search, turns, useEdaha } from '../support/index.js';

const agents = 'agents/research';
const SECTIONS = ['Summary', 'Findings', 'Disagreements', 'Gaps', 'Sources'];

const headingsOf = (report) => Array.from(report.matchAll(/^## (.*)/gm), ([, heading]) => heading);
const pageFor = (query) => `https://example.com/${query}`;
const queryIn = (prompt) => /^query: (.*)/m.exec(prompt)[1];

const source = (url) => ({
  title: 'A study',
  url,
  publisher: 'Example',
  published: '',
  basis: 'Trials',
  facts: ['So.'],
});

function worker({ prompt, history }) {
  const query = queryIn(prompt);
  const hasSearched = history.some(({ name }) => name === 'WebSearch');
  return hasSearched ? { sources: [source(pageFor(query))], gaps: '' } : call('WebSearch', { query });
}

const searcher = {
  'edaha:search': ({ prompt }) => [search(prompt, [{ title: 'A study', url: pageFor(prompt) }]), 'So.'],
};

/** As many workers as the skill's own text gives for this depth. */
const startWorkers = (depth, { prompt }) =>
  Array.from({ length: Number(new RegExp(`(\\d+) for ${depth}`).exec(prompt)[1]) }, (_, index) =>
    call('Agent', { subagent_type: 'research-worker', input: { query: `q${index}`, goal: 'Facts' } }),
  );

const citeAll = ({ history }) =>
  history
    .flatMap(({ text }) => text.match(/https:[^"]+/g) ?? [])
    .map((url, index) => `So. [${index + 1}](${url})`)
    .join('\n');

const givenDepth = (request) => startWorkers(/^depth: (.*)/m.exec(request.prompt)[1], request);

describe('/research', () => {
  const edaha = useEdaha({ agents });
  const research = (depth) => edaha.run('/research', { prompt: 'heat pumps', input: { depth } });

  test('asks for the depth, and goes on from the answer after a restart', async () => {
    const options = ['quick', 'standard', 'deep'].map((label) => ({ label }));
    edaha.script({
      ...searcher,
      '/research': turns(
        call('AskUserQuestion', { questions: [{ question: 'How deep?', options, default: 'standard' }] }),
        (request) => startWorkers(request.results[0].text.split('\n').at(-1), request),
        citeAll,
      ),
      'research-worker': worker,
    });

    const { id, run } = await edaha.run('/research', { prompt: 'heat pumps' });
    expect(run).toMatchObject({ status: 'waiting', nodeCount: 1 });
    expect(edaha.model.requests[0].prompt).toMatch(/<request>\nheat pumps\n<\/request>.*\ndepth: ask$/s);

    await edaha.restart();
    await edaha.post(`/runs/${id}/answers`, { question: run.questions[0].id, answer: 'quick' });
    const ended = await edaha.wait(id);

    expect(ended.run.status).toBe('done');
    expect(ended.report).toBe(`So. [1](${pageFor('q0')})\nSo. [2](${pageFor('q1')})\n`);
    expect(edaha.model.requestsOf('/research').map(({ turn }) => turn)).toEqual([1, 2, 3]);
  });

  test.each([
    ['quick', 2],
    ['standard', 4],
    ['deep', 8],
  ])('%s has %i workers at once, within the default budget', async (depth, workers) => {
    const allArrived = Promise.withResolvers();
    edaha.script({
      ...searcher,
      '/research': turns(givenDepth, citeAll),
      'research-worker': async (request) => {
        if (edaha.model.requestsOf('research-worker').length === workers) allArrived.resolve();
        await allArrived.promise;
        return worker(request);
      },
    });

    const { run, report, nodesOf } = await research(depth);

    expect(run).toMatchObject({ status: 'done', limits: { budget: 5 } });
    expect(nodesOf('research-worker')).toHaveLength(workers);
    expect(report.match(/\]\(https:/g)).toHaveLength(workers);
  });

  test('refuses a depth that it does not have, before any model call', async () => {
    const response = await edaha.request('POST', '/runs', { agent: '/research', input: { depth: 'abyssal' } });

    expect(response.status).toBe(400);
    expect((await response.json()).error.message).toMatch(/depth.*quick/);
    expect(edaha.model.requests).toEqual([]);
  });

  test('has an Opus lead that only asks and delegates, and Sonnet workers that cannot write or ask', async () => {
    const overreach = [
      call('Write', { file_path: 'notes.md', content: 'Mine' }),
      call('AskUserQuestion', { questions: [{ question: 'Which pump?' }] }),
    ];
    edaha.script({
      ...searcher,
      '/research': turns(givenDepth, citeAll),
      'research-worker': turns(overreach, worker, worker),
    });

    const { run } = await research('quick');
    const [lead] = edaha.model.requestsOf('/research');
    const last = edaha.model.requestsOf('research-worker').findLast(({ turn }) => turn === 2);

    expect(run.status).toBe('done');
    expect([lead.model, last.model]).toEqual([expect.stringContaining('opus'), expect.stringContaining('sonnet')]);
    expect(lead.tools.toSorted()).toEqual(['Agent', 'AskUserQuestion', 'Read', 'Return', 'Select']);
    expect(last.tools.toSorted()).toEqual(['Read', 'Return', 'Select', 'WebFetch', 'WebSearch']);
    expect(last.results.map(({ isError }) => isError)).toEqual([true, true]);
  });

  test('goes on when a worker fails, and the report says what is missing', async () => {
    edaha.script({
      ...searcher,
      '/research': turns(givenDepth, citeAll),
      'research-worker': (request) => (queryIn(request.prompt) === 'q1' ? httpError(400) : worker(request)),
    });

    const { run, report, nodesOf } = await research('standard');

    expect(run.status).toBe('partial');
    expect(nodesOf('research-worker').map(({ status }) => status)).toEqual(['done', 'failed', 'done', 'done']);
    expect(report.match(/example\.com\/q\d/g)).toEqual(['q0', 'q2', 'q3'].map((query) => `example.com/${query}`));
    expect(report).toMatch(/Missing from this report.*research-worker.*failed/s);
  });

  test('sends back a worker or a lead that cites a page which nobody found', async () => {
    const invented = 'https://example.com/invented';
    edaha.script({
      ...searcher,
      '/research': turns(givenDepth, `So. [1](${invented})`, citeAll),
      'research-worker': turns({ sources: [source(invented)], gaps: '' }, worker, worker),
    });

    const { run, report } = await research('quick');

    expect(run.status).toBe('done');
    expect(edaha.model.requests.filter(({ latest }) => latest.includes(invented))).toHaveLength(3);
    expect(report).not.toContain(invented);
  });
});

test('in rehearsal, several detached runs go on together, and only the one with no depth asks', async () => {
  const { edaha, json, path } = await project({});
  cpSync(agents, path('agents/research'), { recursive: true });
  const detach = async (...args) => (await json('run', '/research', ...args, '--rehearse', '--detach')).id;
  const ended = (id) => json('show', id, '--wait', '--rehearse');

  const asking = await detach('heat pumps');
  try {
    const ids = await Promise.all([detach('a quick look at tides'), detach('moss', '--input', 'depth=deep')]);
    const [quick, deep] = await Promise.all(ids.map(ended));
    expect((await json('show', asking, '--rehearse')).questions).toMatchObject([{ default: 'standard' }]);
    await edaha('answer', asking, 'standard', '--rehearse');
    const standard = await ended(asking);

    expect([quick, standard, deep].map(({ status, nodeCount }) => `${status} ${nodeCount}`)).toEqual([
      'done 5',
      'done 9',
      'done 17',
    ]);
    expect(standard.report).toContain('# (rehearsal) heat pumps\n');
    expect(headingsOf(deep.report)).toEqual(SECTIONS);
    expect(deep.report).toContain('](https://example.com/samples/source-1)');
  } finally {
    // A run left waiting would keep its server alive.
    await edaha('cancel', asking, '--rehearse');
  }
});

test('the team has nothing for check to report', async () => {
  const { json, path } = await project({});
  cpSync(agents, path('agents/research'), { recursive: true });

  expect(await json('check')).toMatchObject({ skills: [{ name: 'research' }], problems: [] });
});
