import { existsSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { eventually, project } from '../cli/project.js';
import { call, httpError, turns } from '../support/index.js';

const AGENTS = {
  desk: { tools: 'Agent(clerk, claims), AskUserQuestion, Write', approve: ['Write'] },
  clerk: { tools: 'Glob' },
  claims: { tools: [], handoff: true },
};

async function shop(script, cases, agents = AGENTS) {
  const it = await project(agents, script);
  const setCases = (list) => writeFileSync(it.path('agents/cases.yaml'), stringify({ agent: 'desk', cases: list }));
  setCases(cases);
  const rows = (out = 'out') =>
    it
      .read(`${out}/results.jsonl`)
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  const words = ['eval', '--out', 'out', '--yes', '--trials', '1'];
  return {
    ...it,
    setCases,
    rows,
    row: (id) => rows().find(({ prompt_id }) => prompt_id === id),
    evaluate: (...args) => it.edaha(...words, ...args),
    begin: (...args) => it.start(...words, ...args),
  };
}

const failed = ({ checks }) => checks.filter(({ ok }) => !ok).map(({ check }) => check);
const HELLO = { id: 'hello', prompt: 'Hi', checks: [{ contains: 'hello' }] };

test('grades each kind of check from the records, and keeps the cost of a rubric apart', async () => {
  const it = await shop(
    {
      desk: turns(
        call('Agent', { subagent_type: 'clerk', prompt: 'Find A-1' }),
        'It arrives on 14 March.\nrubric: pass',
      ),
      clerk: turns(call('Glob', { pattern: '*.md' }), 'Found.'),
      main: ({ prompt }) => ({ reason: 'As it reads.', pass: prompt.includes('gives a date') }),
    },
    [
      {
        id: 'good',
        tags: ['orders'],
        prompt: 'Where is A-1?',
        checks: [
          { contains: '14  MARCH' },
          { called: 'Glob', with: { pattern: '*.md' }, by: 'clerk' },
          { ran: 'clerk' },
          { maxCalls: 4 },
          { maxSeconds: 60 },
          { rubric: 'It gives a date.' },
        ],
      },
      {
        id: 'bad',
        prompt: 'Where is A-1?',
        checks: [{ notCalled: 'Glob' }, { maxCalls: 3 }, { maxCost: 0 }, { rubric: 'It says sorry.' }],
      },
    ],
  );
  const { code, stdout, stderr } = await it.evaluate();

  expect(code, stderr).toBe(1);
  expect(stdout).toMatch(/good +1\/1[^]*bad +0\/1/);
  const good = it.row('good');
  expect(good).toMatchObject({
    prompt: 'Where is A-1?',
    tags: ['orders'],
    status: 'ok',
    grade: { task_complete: 1 },
    answer: 'It arrives on 14 March.\nrubric: pass',
    model_calls: 4,
    tool_calls: 2,
    by_agent: { desk: { calls: 2 }, clerk: { calls: 2 } },
    actions: [{ name: 'Agent' }, { name: 'Glob', args: { pattern: '*.md' } }],
    rep: 0,
    rehearsal: false,
  });
  expect(good.checks.at(-1)).toMatchObject({ ok: true, model_graded: true });
  expect(good.grading_usd).toBeGreaterThan(0);
  expect(good.cost_usd).toBeCloseTo(good.by_agent.desk.cost_usd + good.by_agent.clerk.cost_usd, 9);
  expect(failed(it.row('bad'))).toEqual([
    'did not call Glob',
    'at most 3 model calls',
    'at most $0',
    'rubric (model-graded): It says sorry.',
  ]);
  // The answer cannot start a line of the grader's prompt.
  expect(it.model.requestsOf('main')[0].prompt.match(/^rubric:/gm)).toHaveLength(1);

  const asked = it.model.requests.length;
  expect((await it.evaluate()).stderr).toContain('Keeping 2 finished trials');
  expect(it.model.requests).toHaveLength(asked);
});

test('plays the person through turns, questions, approvals and a handoff, and never waits for one', async () => {
  const write = call('Write', { file_path: 'a.md', content: 'a' });
  const ask = call('AskUserQuestion', { questions: [{ question: 'Which colour?' }, { question: 'Which size?' }] });
  const it = await shop(
    {
      desk({ prompt, turn, latest, results }) {
        if (prompt.includes('talk')) return `Heard ${turn === 1 ? 'one' : latest}`;
        if (prompt.includes('claim')) return call('Agent', { subagent_type: 'claims', prompt: 'A claim' });
        return turn > 1 ? results[0].text : prompt.includes('ask') ? ask : write;
      },
      claims: turns('What broke?', 'Anything else?'),
    },
    [
      {
        id: 'talk',
        turns: ['talk', 'two', 'three'],
        checks: [
          { contains: 'Heard two', turn: 2 },
          { lacks: 'one', turn: 3 },
        ],
      },
      { id: 'ask', prompt: 'ask', answers: { COLOUR: 'Teal' }, checks: [{ matches: 'teal(?s).*own judgement' }] },
      { id: 'yes', prompt: 'save', approve: ['Write'], checks: [{ called: 'Write' }] },
      { id: 'no', prompt: 'save', checks: [{ called: 'Write', status: 'failed' }] },
      { id: 'claim', turns: ['claim', 'The lamp'], checks: [{ contains: 'Anything else', turn: 2 }] },
    ],
  );
  const { code, stderr } = await it.evaluate();

  expect(code, stderr).toBe(0);
  expect(it.rows()).toHaveLength(5);
  expect(it.model.requestsOf('claims').at(-1).latest).toContain('The lamp');
});

test('a killed eval goes on without paying again for a finished trial, turn or call', async () => {
  const gate = Promise.withResolvers();
  const it = await shop({ desk: ({ turn }) => (turn === 2 ? gate.promise : `Hello ${turn}`) }, [
    HELLO,
    { id: 'long', turns: ['one', 'two', 'three'], checks: [{ contains: 'Hello 1', turn: 1 }, { contains: 'Hello 3' }] },
  ]);
  // It keeps the server, and so the call in flight, alive.
  const dev = it.start('dev', '--port', '0');
  await eventually(() => expect(dev.stdout + dev.stderr).toContain('127.0.0.1'));
  const first = it.begin('--parallel', '1');
  await eventually(() => expect(it.model.requests).toHaveLength(3));
  expect((await it.evaluate()).stderr).toContain('Another eval is writing');
  first.child.kill('SIGKILL');
  await first.ended;
  gate.resolve('Hello 2');

  const { code, stderr } = await it.evaluate();
  expect(code, stderr).toBe(0);
  expect(it.model.requests).toHaveLength(4);
  expect(it.rows().map(({ latency_s }) => latency_s)).toEqual([expect.any(Number), null]);
});

test('Ctrl-C finishes the trials that have begun, and starts no more', async () => {
  const gate = Promise.withResolvers();
  const it = await shop({ desk: () => gate.promise }, [HELLO]);
  const command = it.begin('--trials', '5', '--parallel', '2');
  await eventually(() => expect(it.model.requests).toHaveLength(2));
  command.child.kill('SIGINT');
  await eventually(() => expect(command.stderr).toContain('Finishing'));
  gate.resolve('Hello');

  expect((await command.ended).code).toBe(130);
  expect(it.rows()).toHaveLength(2);
  expect(it.model.requests).toHaveLength(2);
});

test('a rubric that could not be graded does not cost the trial again, unless its run is gone', async () => {
  let down = true;
  const it = await shop({ desk: 'Hello', main: () => (down ? httpError(401) : { reason: 'Kind.', pass: true }) }, [
    { ...HELLO, checks: [{ rubric: 'It is kind.' }] },
  ]);
  expect((await it.evaluate('--trials', '2')).code).toBe(3);
  down = false;
  await it.edaha('delete', (await it.json('runs', '--agent', 'desk'))[0].id);

  expect((await it.evaluate('--trials', '2')).stderr).toContain('was deleted');
  expect(it.rows()).toHaveLength(1);
  expect(it.model.requestsOf('desk')).toHaveLength(2);
  expect((await it.evaluate('--trials', '2')).code).toBe(0);
});

test('time spent waiting for other trials is not counted', async () => {
  const gate = Promise.withResolvers();
  const it = await shop({ desk: () => gate.promise }, [HELLO]);
  const command = it.begin('--trials', '2', '--parallel', '1');
  await eventually(() => expect(it.model.requests).toHaveLength(1));
  const released = Date.now();
  gate.resolve('Hello');
  await command.ended;

  const { run, latency_s } = it.rows()[1];
  expect(latency_s * 1000).toBeLessThanOrEqual((await it.json('show', run)).endedAt - released);
});

test('never mixes the results of changed cases, agents or folds', async () => {
  const it = await shop({ desk: 'Hello' }, [HELLO, { ...HELLO, id: 'other' }]);
  await it.evaluate();
  it.setCases([
    { ...HELLO, tags: ['new'] },
    { ...HELLO, id: 'other', prompt: 'Good day' },
  ]);
  await it.evaluate();

  expect(it.model.requests).toHaveLength(3);
  expect(it.rows()).toMatchObject([{ tags: ['new'] }, { prompt: 'Good day' }]);
  expect(JSON.parse(it.read('out/superseded.jsonl'))).toMatchObject({ prompt_id: 'other', prompt: 'Hi' });

  expect(await it.evaluate('--fold', 'clerk')).toMatchObject({ code: 2, stderr: expect.stringContaining('--fold') });
  it.write({ 'agents/clerk.md': '---\nname: clerk\ndescription: Finds.\n---\nBe quick.' });
  expect(await it.evaluate()).toMatchObject({ code: 2, stderr: expect.stringContaining('agent files') });
});

test('asks before it pays, and stays under the ceiling', async () => {
  const it = await shop({ desk: 'Hello' }, [{ ...HELLO, limits: { budget: 0.2 } }]);
  const refused = await it.edaha('eval');
  expect(refused).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Estimate: \$[^]*a guess[^]*Ceiling[^]*--yes/),
  });
  expect((await it.evaluate('--budget', '0.1')).stderr).toContain('does not fit in --budget');
  const terminal = it.onTerminal('eval');
  await eventually(() => expect(terminal.stdout).toContain('Go on?'));
  terminal.child.stdin.write('\n');
  expect((await terminal.ended).code).toBe(3);
  expect(it.model.requests).toHaveLength(0);

  await it.evaluate();
  const each = it.rows()[0].cost_usd;
  const { code, stderr } = await it.evaluate('--trials', '9', '--budget', (0.2 + 2.5 * each).toFixed(9));
  expect(code).toBe(3);
  expect(stderr).toMatch(/mean cost of earlier trials[^]*6 trials left.*ceiling/);
  expect(it.model.requests).toHaveLength(3);
});

test('an outage is not scored, stops the eval and is tried again', async () => {
  let down = true;
  const it = await shop({ desk: () => (down ? httpError(401) : 'Hello') }, [HELLO]);
  const { code, stderr } = await it.evaluate('--trials', '5', '--parallel', '1');
  expect(code).toBe(3);
  expect(stderr.match(/Not scored/g)).toHaveLength(3);
  expect(it.rows()).toEqual([]);

  down = false;
  expect((await it.evaluate('--trials', '5')).code).toBe(0);
  expect(it.rows()).toHaveLength(5);
});

test('a fold saves calls, and a trial is never served from the cache', async () => {
  const delegate = call('Agent', { subagent_type: 'clerk', prompt: 'Find it' });
  const it = await shop(
    ({ turn, tools }) => (turn === 1 && tools.includes('Agent') && !tools.includes('Glob') ? delegate : 'Hello'),
    [HELLO],
    { ...AGENTS, clerk: { tools: [], cache: '1h' }, spare: { tools: 'Glob' }, desk: { tools: 'Agent(clerk, spare)' } },
  );
  await it.evaluate('--trials', '2', '--parallel', '1');
  await it.evaluate('--fold', 'spare', '--out', 'folded');
  expect(it.rows().map(({ model_calls }) => model_calls)).toEqual([3, 3]);
  expect(it.rows('folded')[0].model_calls).toBe(1);
});

test('a rehearsal needs no yes, calls no model and is marked', async () => {
  const it = await shop({}, [{ ...HELLO, checks: [{ contains: 'unlikely' }, { rubric: 'It is kind.' }] }]);
  const { code, stdout, stderr } = await it.edaha('eval', '--rehearse', '--out', 'out');
  expect(code, stderr).toBe(0);
  expect(stdout).toContain('1 of 1 trial ran to the end');
  expect(stdout).toContain('say nothing about a real one');
  expect(it.rows()).toMatchObject([{ rehearsal: true }]);
  expect((await it.edaha('eval', '--out', 'real')).stderr).toContain("a rehearsal's tokens");
});

test('a mistake in the cases stops it before a server starts', async () => {
  const it = await shop({}, [{ ...HELLO, checks: [{ notCalled: 'Wirte' }] }]);
  const { code, stderr } = await it.evaluate();
  expect(code).toBe(2);
  expect(stderr).toContain('agents/cases.yaml:6: error: There is no tool "Wirte". Did you mean "Write"?');
  expect(existsSync(it.path('.edaha'))).toBe(false);
});

test('a rehearsal fails, and says why, when a run does not come to its end', async () => {
  const desk = { steps: [{ Read: { file_path: 'absent.md' } }] };
  const it = await shop({}, [HELLO, { id: 'silent', checks: [{ contains: 'hello' }] }], { desk });
  const { code, stdout, stderr } = await it.evaluate('--rehearse');
  expect(code, stderr).toBe(1);
  expect(stdout).toContain('0 of 2 trials ran to the end');
  expect(stderr).toMatch(/FAIL +hello.*\n +ends done .*absent.md/);
  expect(stderr).toContain('silent has no prompt, though other cases of desk have one');
});
