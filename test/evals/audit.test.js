import { describe, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { audit } from '../../src/evals/audit/verdicts.ts';
import { readRecords } from '../../src/evals/records.ts';
import { loadLibrary } from '../../src/library/load.ts';
import { readFolder } from '../../src/library/folder.ts';
import { project, temporaryFolder } from '../cli/project.js';
import { call, httpError, turns, useEdaha, writeAgents } from '../support/index.js';
import { htmlOf } from '../values/shown.js';

const start = (agent, more) => call('Agent', { subagent_type: agent, prompt: 'Go', ...more });
const PAGE = 'https://example.com/page';
const fetchPage = call('WebFetch', { url: PAGE, as: 'page' });

describe('the rules', () => {
  const AGENTS = {
    'a/lead': { tools: 'Agent(one, two, plain, planner, guest, relay), Write, WebFetch' },
    'a/one': { tools: 'WebFetch, Read, Write' },
    'a/two': { tools: 'WebFetch, Read, Write' },
    'a/plain': { tools: [], model: 'haiku' },
    'a/planner': { tools: [], permissionMode: 'plan' },
    'a/relay': { tools: 'Agent(plain)' },
    'a/writer': { tools: 'Agent(one), Bash' },
    'b/guest': { tools: [] },
  };
  const edaha = useEdaha({ agents: AGENTS, web: { [PAGE]: 'A line of a long page.\n'.repeat(4000) } });

  async function audited(script, { root = 'lead', runs = 3, changes } = {}) {
    edaha.script({
      one: 'One.',
      two: 'Two.',
      plain: 'The sky is blue.',
      planner: 'A plan.',
      guest: 'Hello.',
      ...script,
    });
    const ended = await Promise.all(
      Array.from({ length: runs }, () => edaha.run(root, { prompt: 'Begin now, and say what colour the sky is' })),
    );
    expect(ended.map(({ run }) => run.status)).toEqual(Array(runs).fill('done'));
    const records = await readRecords(
      createClient(edaha.local()),
      ended.map(({ id }) => id),
    );
    const library = loadLibrary(readFolder(writeAgents(temporaryFolder(), { ...AGENTS, ...changes })));
    const { findings, relays } = audit(library, root, records);
    return { relays, ...Object.fromEntries(findings.map((finding) => [finding.agent, finding])) };
  }
  const showing = (verdict, words) => ({ verdict, evidence: expect.arrayContaining([expect.stringContaining(words)]) });

  test('a light child is folded, and its hop relays when the caller repeats it', async () => {
    const { plain, relays } = await audited({ lead: turns(start('plain'), 'Well, the sky is blue.') });
    expect(plain).toMatchObject({
      verdict: 'fold',
      into: ['lead'],
      saving: { calls: 2 },
      risks: [expect.stringContaining('from haiku')],
    });
    expect(plain.saving.seconds).toBeGreaterThan(0);
    expect(relays).toMatchObject([{ caller: 'lead', child: 'plain', relayed: 3, hops: 3, calls: 2 }]);
  });

  test('a caller that says something of its own does not relay', async () => {
    expect((await audited({ lead: turns(start('plain'), 'Take an umbrella anyway.') })).relays).toEqual([]);
  });

  test('a caller that passes the answer on in the same reply has one call less to save', async () => {
    const lead = turns([
      start('plain', { prompt: 'Say what colour the sky is', as: 'sky' }),
      call('Return', { value: 'sky' }),
    ]);
    expect((await audited({ lead })).plain).toMatchObject({ verdict: 'fold', saving: { calls: 1 } });
  });

  test('two runs decide nothing, except what the files do', async () => {
    const { plain, one, planner, guest } = await audited({ lead: turns(start('plain'), 'Done.') }, { runs: 2 });
    expect(plain).toMatchObject(showing('undecided', 'in 2 runs'));
    expect(one).toMatchObject(showing('undecided', 'in 0 runs'));
    expect(planner).toMatchObject(showing('keep', 'permission modes differ'));
    expect(guest).toMatchObject(showing('keep', 'another team'));
  });

  test('reading a long result earns a context, and only storing it does not', async () => {
    const { one, two } = await audited({
      lead: turns(start('one'), start('two'), 'Done.'),
      one: turns(fetchPage, call('Read', { file_path: 'page' }), 'Short.'),
      two: turns(fetchPage, call('Read', { file_path: 'page', limit: 5 }), 'Short.'),
    });
    expect(one).toMatchObject(showing('as-tool', 'In 3 of 3 starts it read'));
    expect(two.verdict).toBe('fold');
  });

  test('children that run side by side are kept', async () => {
    const { one, two } = await audited({ lead: turns([start('one'), start('two')], 'Done.') });
    for (const finding of [one, two]) expect(finding).toMatchObject(showing('keep', 'ran beside'));
  });

  test.each([
    ['by name', [[start('plain', { as: 'draft' }), start('one', { prompt: 'Check {{ draft }}' })]], 'Fine.'],
    [
      'as a file',
      [call('Write', { file_path: 'draft.md', content: 'Words' }), start('one')],
      turns(call('Read', { file_path: './draft.md' }), 'Fine.'),
    ],
  ])("a child that is given another's work %s is kept", async (_, replies, one) => {
    const found = await audited({ lead: turns(...replies, 'Done.'), one });
    expect(found.one).toMatchObject({
      verdict: 'keep',
      evidence: [expect.stringContaining('what another agent made')],
    });
  });

  test('a child that keeps the web from a caller with a shell is kept', async () => {
    const { one } = await audited({ writer: turns(start('one'), 'Done.') }, { root: 'writer' });
    expect(one).toMatchObject(showing('keep', 'which has Bash'));
  });

  test('siblings with the same tools that go together are merged', async () => {
    const { one, two, plain } = await audited({ lead: turns(start('one'), start('two'), start('plain'), 'Done.') });
    expect(one).toMatchObject({ verdict: 'merge', into: ['two'], saving: { calls: 2 } });
    expect(two).toMatchObject({ verdict: 'merge', into: ['one'] });
    expect(plain.verdict).toBe('fold');
  });

  test('an agent whose calls never vary is pinned, and its child stays', async () => {
    const relay = turns(
      start('plain', { prompt: 'Describe the heavens', as: 'sky' }),
      call('Return', { value: 'sky' }),
    );
    const found = await audited({ lead: turns(start('relay'), 'Done.'), relay });
    expect(found.relay).toMatchObject({ verdict: 'pin', saving: { calls: 2 } });
    expect(found.plain).toMatchObject(showing('keep', 'Once relay is pinned'));
    expect(found.relays).toMatchObject([{ caller: 'relay', child: 'plain' }]);
  });

  test('records from before a prompt changed do not count', async () => {
    const changes = { 'a/one': { ...AGENTS['a/one'], body: 'Read everything.' } };
    const { one } = await audited({ lead: turns(start('one'), 'Done.'), one: turns(fetchPage, 'Short.') }, { changes });
    expect(one).toMatchObject(showing('undecided', '3 starts from before its prompt changed'));
  });
});

describe('the command', () => {
  const AGENTS = {
    lead: { tools: 'Agent(clerk)', body: 'Send <b>refunds</b> to the clerk.' },
    clerk: { tools: [], body: 'Never refund more than $50.' },
  };

  test('with no runs it says so, and it replaces only its own plan', async () => {
    const { edaha, read, write } = await project(AGENTS);
    for (const _ of [1, 2])
      expect(await edaha('audit', 'lead')).toMatchObject({ code: 0, stdout: '  clerk  undecided\n' });
    expect(read('PLAN.md')).toContain('0 runs of lead. That is too few');

    write({ 'PLAN.md': 'My own plan' });
    expect(await edaha('audit', 'lead')).toMatchObject({ code: 2, stderr: expect.stringContaining('--out') });
    expect(read('PLAN.md')).toBe('My own plan');
  }, 60_000);

  test('it reads the runs that it is given, and names what it cannot use', async () => {
    const { edaha, json, write } = await project(AGENTS, { lead: turns(start('clerk'), 'Done.'), clerk: 'No.' });
    const { id } = await json('run', 'lead', 'Go');
    const row = (more) => JSON.stringify({ prompt_id: 'a', grade: { task_complete: 1 }, ...more });
    write({ 'old/results.jsonl': `${row({ run: '0123456789abcdef', case_hash: 'h' })}\n${row()}\n` });

    const { root, runs, notes } = await json('audit', '--run', `${id},${id}`, '--results', 'old');
    expect({ root, runs }).toEqual({ root: 'lead', runs: 1 });
    expect(notes).toEqual([
      expect.stringContaining('1 result with no run'),
      expect.stringContaining('1 run not found'),
    ]);
    const refusals = {
      'Name the agent': [],
      '"lead"': ['laed'],
      'no run "0123456789abcdef"': ['--run', '0123456789abcdef'],
      'real model': ['lead', '--prompts', '--rehearse'],
    };
    for (const [cause, args] of Object.entries(refusals))
      expect(await edaha('audit', ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  }, 60_000);

  test("a model's reading stays text, and an invented quote is dropped", async () => {
    const problem =
      'See [this](https://example.com/x) ![x](https://example.com/y)\n\n# Heading\n<script>1</script> | `a`';
    const remark = (agent, quote) => ({ quotes: [{ agent, quote }], problem, remedy: 'Move it.' });
    const reading = {
      contradictions: [remark('lead', 'Send <b>refunds</b> to'), remark('lead', 'Send nothing anywhere')],
      hardRules: [remark('clerk', 'never refund more than $50')],
    };
    const { edaha, read, model } = await project(AGENTS, () => reading);

    expect((await edaha('audit', 'lead', '--prompts')).code).toBe(0);
    expect(model.requests[0].prompt).toContain('Never refund more than $50.');
    const html = htmlOf(read('PLAN.md'));
    expect(html).toContain('clerk: “never refund more than $50”');
    expect(html).toContain('Left out: 1 remark');
    expect(html).not.toMatch(/Send nothing|<script|<b>|<img|>this<\/a>|>Heading<|<code>a</);
  }, 60_000);

  test('when the model fails, the rest of the plan is still written', async () => {
    const { edaha, read } = await project(AGENTS, () => httpError(401));
    expect((await edaha('audit', 'lead', '--prompts')).code).toBe(3);
    expect(read('PLAN.md')).toMatch(/clerk: undecided.*The prompts could not be read/s);
  }, 60_000);
});
