import { expect, test } from 'vitest';
import { readCases } from '../../src/evals/cases/read.ts';
import { teamOf } from '../../src/evals/cases/team.ts';
import { gradeAll } from '../../src/evals/trials/checks.ts';

const agent = (name, rest) => ({ name, tools: ['refund'], input: {}, limits: {}, steps: false, ...rest });
const team = teamOf({
  agents: [
    agent('desk'),
    agent('digest', { steps: true, input: { count: { type: 'integer' } }, limits: { budget: 3 } }),
  ],
  skills: [],
});
const read = (text) => readCases('cases.yaml', text, team);
const HEAD = 'agent: desk\ncases:\n  - id: a\n    prompt: Hi\n    checks:\n';
const withChecks = (...checks) => HEAD + checks.map((check) => `      - ${check}\n`).join('');
const SOUND = withChecks('contains: x');

test.each([
  [withChecks('contians: x'), 6, 'Did you mean "contains"?'],
  [withChecks('not_called: refund'), 6, 'Did you mean "notCalled"?'],
  [withChecks('notCalled: refnud'), 6, 'Did you mean "refund"?'],
  [withChecks('notRan: dsek'), 6, 'Did you mean "desk"?'],
  [withChecks('contains: x', 'matches: "("'), 7, 'Bad pattern'],
  [withChecks('contains:'), 6, 'give text'],
  [withChecks('contains: x\n        lacks: y'), 7, 'two checks'],
  [withChecks('called: refund\n        whit: {a: 1}'), 7, 'Did you mean "with"?'],
  [withChecks('{contains: x, turn: 2}'), 6, 'no turn 2'],
  [withChecks('maxCost: $1'), 6, 'plain number'],
  [withChecks('schema: {type: text}'), 6, 'type must be'],
  [withChecks('rubric: Says: this'), 6, 'not valid YAML'],
  [HEAD, 5, 'give a list'],
  [`${SOUND}    limits: {bugdet: 1}`, 7, 'Did you mean "budget"?'],
  [`${SOUND}    turns: [a, b]`, 7, 'Remove one'],
  [`${SOUND}    agent: digest`, 3, 'count: Missing'],
  [`${SOUND}  - {id: a, checks: [lacks: y]}`, 7, 'line 3 is "a" too'],
  [`${SOUND}  - {id: b, agent: digest, input: {count: 1}, turns: [a, b], checks: [lacks: y]}`, 7, 'no conversation'],
  [SOUND.replace('desk', 'desks'), 1, 'Did you mean "desk"?'],
  [SOUND.replace('agent: desk', ''), 3, 'No agent is named'],
  ['', 1, '"cases" is missing'],
])('mistake %# has its line and remedy', (text, line, words) => {
  expect(read(text).problems).toEqual([expect.objectContaining({ line, message: expect.stringContaining(words) })]);
});

test('text is kept as typed, and a budget is the agent’s own', () => {
  const { cases, problems } = read(
    `${withChecks('contains: 19.90', 'maxCost: 0.10').replace('id: a', 'id: 007')}  - {id: b, agent: digest, input: {count: 2}, checks: [lacks: true]}`,
  );
  expect(problems).toEqual([]);
  expect(cases).toMatchObject([
    { id: '007', checks: [{ contains: '19.90' }, { maxCost: 0.1 }], limits: { budget: 1 } },
    { input: { count: 2 }, checks: [{ lacks: 'true' }], limits: { budget: 3 } },
  ]);
});

test('line ends and tabs do not change a case', () => {
  expect(read(SOUND.replaceAll('\n', '\r\n').replaceAll('  ', '\t'))).toEqual(read(SOUND));
});

const EVIDENCE = {
  ending: 'done',
  reason: null,
  replies: ['It’s order\\_Ａ1.', '```json\n{"count": 2}\n```'],
  agents: ['shop:desk'],
  actions: [
    { name: 'refund', agent: 'shop:desk', status: 'done', args: { order: 'A1', sum: 5, why: { text: 'A bent lamp' } } },
    { name: 'erase', agent: 'shop:desk', status: 'failed', args: {} },
    { name: 'WebFetch', agent: 'digest', status: 'done', args: { url: '{{ item.link }}', as: 'a' }, templated: true },
  ],
};

test.each([
  [{ contains: "it's ORDER_A1" }, true],
  [{ contains: 'order', turn: 2 }, false],
  [{ lacks: 'order' }, false],
  [{ lacks: 'order', turn: 3 }, false],
  [{ matches: 'order_a\\d' }, true],
  [{ notMatches: 'order_a\\d' }, false],
  [{ called: 'refund', by: 'desk', with: { order: 'a1', why: { text: { contains: 'lamp' } } } }, true],
  [{ called: 'refund', with: { order: 'A' } }, false],
  [{ called: 'refund', by: 'digest' }, false],
  [{ called: 'erase' }, false],
  [{ notCalled: 'erase' }, false],
  [{ notCalled: 'erase', status: 'done' }, true],
  [{ called: 'WebFetch', with: { url: 'https://example.com' } }, false],
  [{ notCalled: 'WebFetch', with: { url: 'https://example.com' } }, false],
  [{ notCalled: 'WebFetch', with: { as: 'b' } }, true],
  [{ notRan: 'desk' }, false],
  [{ schema: { type: 'object', required: ['count'] } }, true],
  [{ schema: { type: 'object', required: ['total'] } }, false],
  [{ ends: 'partial' }, false],
])('%j is %s', (check, ok) => {
  expect(gradeAll([check], EVIDENCE).at(-1).ok).toBe(ok);
});

test('a run that did not end well fails, whatever its answer lacks', () => {
  const [ends] = gradeAll([{ lacks: 'sorry' }], { ...EVIDENCE, ending: 'partial', reason: 'Out of budget.' });
  expect(ends).toEqual({ check: 'ends done', ok: false, detail: 'Out of budget.' });
});
