import { globSync, readFileSync } from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import tools from '../../agents/tools.ts';
import { project } from '../cli/project.js';
import { call } from '../support/index.js';

const customer = 'C-1001';
const FILES = Object.fromEntries(
  ['tools.ts', ...globSync('support/**/*.*', { cwd: 'agents' })].map((file) => [
    file,
    readFileSync(`agents/${file}`, 'utf8'),
  ]),
);

function use(name, args) {
  const tool = tools.find((one) => one.name === name);
  return tool.run(tool.input.parse({ customer, ...args }));
}

describe('the tools', () => {
  afterEach(() => vi.useRealTimers());

  test.each(['2020-01-01', '2040-01-01'])('hold the return window, even on %s', (now) => {
    vi.setSystemTime(now);
    expect(use('StartReturn', { order: 'a-200', item: 'Teapot' })).toEqual({
      reference: 'R-2002',
      refundDollars: 32,
      postBy: '2026-03-24',
    });
    expect(use('StartReturn', { customer: 'C-1002', order: 'A-500', item: 'kettle' }).reference).toBe('R-5001');
    expect(() => use('StartReturn', { order: 'A-300', item: 'blanket' })).toThrow('closed on 2026-02-11');
    expect(use('DeviceLog').split('\n').at(-1)).toMatch(/^2026-03-09 23:56 /);
  });

  test.each([
    ['StartReturn', { order: 'A-100', item: 'floor lamp' }, 'not been delivered'],
    ['StartReturn', { order: 'A-200', item: 'sofa' }, 'only: lampshade, teapot'],
    ['CancelOrder', { order: 'A-100' }, 'already shipped'],
    ['FindOrders', { order: 'A-500' }, 'has no order A-500'],
    ['GetAccount', { customer: 'C-9' }, 'no customer C-9'],
    ['DeviceLog', { customer: 'C-1002' }, 'no connected device'],
  ])('%s refuses %j', (name, args, reason) => expect(() => use(name, args)).toThrow(reason));

  test("the log has 900 lines, and its cause lies past a preview's reach", () => {
    const log = use('DeviceLog');
    expect(log.split('\n')).toHaveLength(900);
    expect(log.indexOf('5 GHz')).toBeGreaterThan(10_000);
  });
});

const find = (order) => call('FindOrders', { customer, order });
const track = call('TrackParcel', { customer, order: 'A-100' });
const giveBack = (order, item) => ['returns', find(order), call('StartReturn', { customer, order, item })];
const readLog = [1, 301, 601].map((offset) => call('Read', { file_path: 'log', offset, limit: 300 }));

/** For words in what the customer last said: the jobs that it needs, each an agent and its replies. */
const JOBS = {
  'status of order': [['orders', [find('A-100'), track]]],
  'cancel the rug': [['orders', find(), call('CancelOrder', { customer, order: 'A-400' })]],
  neighbour: [['orders', find('A-500')]],
  express: [['shipping', call('DeliveryOptions', {})]],
  'by 12 March': [['shipping', track], giveBack('A-200', 'lampshade')],
  'by 20 March': [['shipping', track]],
  'wrong colour': [giveBack('A-200', 'lampshade')],
  blanket: [giveBack('A-300', 'blanket')],
  'one of the things': [],
  'no use for it': [giveBack('A-200', 'teapot')],
  password: [['account', call('SendPasswordReset', { customer })]],
  offline: [['diagnostics', call('DeviceLog', { customer, as: 'log' }), readLog]],
  damaged: [
    [
      'claims',
      'What is wrong with it?',
      call('OpenClaim', { customer, order: 'A-200', item: 'teapot', damage: 'Spout', remedy: 'replacement' }),
    ],
  ],
};

/** Says what the tools said, so that the cases' checks meet the shop's own data. */
function retell({ history }) {
  const told = history.map(({ text }) => text.replace(/^Stored as .*\n|\nReceipt: .*/g, '')).join('\n');
  const lines = told.split('\n');
  return (
    lines.length > 900
      ? lines
          .filter((line) => line.includes('GHz'))
          .slice(0, 2)
          .join('\n')
      : told
  ).replace('"workingDays":1', '1 day');
}

/** `names` are what the files call each agent. A `careless` desk answers with whatever tool it has. */
function scriptFor(names = {}, careless = false) {
  const nameOf = (agent) => names[agent] ?? agent;
  return (request) => {
    const { agent, prompt, turn, tools: offered, body, schema } = request;
    if (schema) return { reason: 'Scripted.', pass: JSON.stringify(body.messages).includes('window closed') };
    const isSecond = JSON.stringify(body.messages).includes('no use for it');
    const words = isSecond ? 'no use for it' : Object.keys(JOBS).find((key) => prompt.includes(key));
    if (!offered.includes('Agent')) {
      const [job, ...replies] = JOBS[words].find(([one]) => nameOf(one) === agent);
      return replies[turn - 1] ?? (job === 'claims' ? call('Return', { template: retell(request) }) : retell(request));
    }
    const isFolded = offered.includes('StartReturn');
    if (careless && isFolded && words === 'status of order') return turn === 1 ? find('A-100') : retell(request);
    const replies = JOBS[words].flatMap(([job, ...own]) =>
      isFolded && job === 'returns'
        ? own
        : call('Agent', { subagent_type: nameOf(job), prompt: words, input: { customer } }),
    );
    return replies[turn - (isSecond ? 2 : 1)] ?? (retell(request) || 'Which one?');
  };
}

const rowsOf = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const verdictsOf = ({ findings }) => Object.fromEntries(findings.map(({ agent, verdict }) => [agent, verdict]));

test('it passes check, and every case rehearses to its end', async () => {
  const { edaha, json, read } = await project(FILES);
  expect((await json('check')).problems).toEqual([]);
  expect((await edaha('eval', 'support', '--rehearse', '--out', 'wiring')).code).toBe(0);
  const rows = rowsOf(read('wiring/results.jsonl'));
  expect(rows).toHaveLength(12);
  expect(rows.flatMap(({ checks }) => checks).filter(({ check, ok }) => check.startsWith('ends') && !ok)).toEqual([]);

  const audited = await json('audit', 'support', '--rehearse');
  expect(audited).toMatchObject({ root: 'desk', runs: 0, rehearsals: 12 });
  expect(verdictsOf(audited)).toMatchObject({ returns: 'undecided', diagnostics: 'undecided', claims: 'keep' });
  expect(read('PLAN.md')).toContain('no evidence about a real model');
}, 120_000);

test('the cases pass, audit says to fold returns, and the fold saves the calls that it said', async () => {
  const { edaha, json, read } = await project(FILES, scriptFor());
  const before = await edaha('eval', 'support', '--yes', '--trials', '3', '--out', 'before');
  expect(before.code, before.stdout + before.stderr).toBe(0);

  const audited = await json('audit', '--results', 'before');
  expect(verdictsOf(audited)).toMatchObject({ returns: 'fold', diagnostics: 'as-tool', claims: 'keep' });
  expect(audited.relays).toContainEqual(
    expect.objectContaining({ caller: 'desk', child: 'returns', relayed: 9, hops: 12 }),
  );
  expect(read('PLAN.md')).toContain('In 3 of 3 starts it held a conversation');
  expect(read('PLAN.md')).toContain('Risk: Folding returns gives desk FindOrders, which orders also has.');
  expect(read('PLAN.md')).toContain('edaha eval support --agents agents --out fold-returns --fold returns');

  const after = await edaha('eval', 'support', '--yes', '--trials', '1', '--out', 'after', '--fold', 'returns');
  expect(after.code, after.stdout + after.stderr).toBe(0);
  expect(after.stderr).toContain('which orders also has');
  const callsIn = (out) =>
    Object.fromEntries(rowsOf(read(`${out}/results.jsonl`)).map((row) => [row.prompt_id, row.model_calls]));
  const saved = Object.entries(callsIn('before')).map(([id, calls]) => calls - callsIn('after')[id]);
  const { saving } = audited.findings.find(({ agent }) => agent === 'returns');
  expect(saving.calls).toBe(2);
  expect(saved.filter(Boolean)).toEqual(Array(4).fill(saving.calls));
}, 180_000);

test('the verdicts follow the agents when they trade names', async () => {
  const names = { returns: 'diagnostics', diagnostics: 'claims', claims: 'returns' };
  const files = Object.entries(FILES).map(([file, text]) => [
    file.replace(/\w+(?=\.md$)/, (name) => names[name] ?? name),
    text.replace(/(?<=^name: )\w+/m, (name) => (file.endsWith('.md') && names[name]) || name),
  ]);
  const { edaha, json } = await project(Object.fromEntries(files), scriptFor(names));
  await edaha('eval', 'support', '--yes', '--trials', '3', '--only', 'return-item,device-offline,damaged-item');

  expect(verdictsOf(await json('audit', 'desk'))).toMatchObject({
    diagnostics: 'fold',
    claims: 'as-tool',
    returns: 'keep',
    orders: 'undecided',
  });
}, 120_000);

test('a fold that loses the arrival date turns the verdict to keep, once the trials are enough', async () => {
  const { edaha, json, read } = await project(FILES, scriptFor({}, true));
  async function verdictAfter(trials) {
    const evaluate = ['eval', 'support', '--yes', '--only', 'order-status,return-item', '--trials', trials];
    await edaha(...evaluate, '--out', 'before');
    await edaha(...evaluate, '--out', 'after', '--fold', 'returns');
    return verdictsOf(await json('audit', '--results', 'before', '--results', 'after')).returns;
  }

  expect(await verdictAfter('3')).toBe('fold');
  expect(read('PLAN.md')).toContain('Fewer passed in order-status, which may be chance');
  expect(await verdictAfter('5')).toBe('keep');
  expect(read('PLAN.md')).toContain(
    'Folded, 5 of 10 trials passed, against 10 of 10. Fewer passed in order-status, by more',
  );
}, 180_000);
