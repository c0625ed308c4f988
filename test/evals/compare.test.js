import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';
import { expect, test } from 'vitest';
import { compare } from '../../src/evals/compare/report.ts';
import { rateInterval, testMeans, testPasses } from '../../src/evals/compare/statistics.ts';
import { readResults } from '../../src/evals/results.ts';
import { BIN, startProcess, temporaryFolder } from '../cli/project.js';

const SLOW = [30.39, 34.72, 26.77, 24.82, 32.55, 31.04];
const QUICK = [9.27, 9.22, 9.0, 8.13, 9.83, 8.74];

const row = (prompt_id, { ok = true, ...rest } = {}) => ({
  prompt_id,
  prompt: 'Hi',
  tags: [],
  status: 'ok',
  grade: { task_complete: Number(ok) },
  checks: [{ check: 'gives the date', ok }],
  latency_s: 10,
  in_tokens: 900,
  out_tokens: 90,
  model_calls: 3,
  tool_calls: 1,
  model: 'a-model',
  ...rest,
});
const tally = (id, passes, trials) => Array.from({ length: trials }, (_, at) => row(id, { ok: at < passes }));
const timed = (times, idOf = () => 'a') =>
  times.map((latency_s, at) => row(idOf(at), { latency_s, tags: ['returns'] }));
const many = (length, make) => Array.from({ length }, (_, at) => make(`c${at}`, at)).flat();
const jsonl = (rows) => rows.map((one) => `${JSON.stringify(one)}\n`).join('');

function saved(rows) {
  const file = join(temporaryFolder(), 'results.jsonl');
  writeFileSync(file, typeof rows === 'string' ? rows : jsonl(rows));
  return file;
}
const compared = (before, after) => compare([readResults(saved(before)), readResults(saved(after))]);

test.each([
  ['one case', () => 'a'],
  ['three cases', (at) => `c${at >> 1}`],
  ['six cases', (at) => `c${at}`],
])('30.0 s to 9.0 s over %s is a real change', (_, idOf) => {
  const { markdown, regressed } = compared(timed(SLOW, idOf), timed(QUICK, idOf));
  expect(markdown).toContain('Time 30.0 s to 9.0 s: a real change, for the better');
  expect(markdown).toContain('| tag returns | 30.0 s to 9.0 s | 30.7 s to 9.1 s |');
  expect(regressed).toBe(false);
  expect(compared(timed(QUICK, idOf), timed(SLOW, idOf)).regressed).toBe(true);
});

test('the command names a case that went from 2 of 2 to 1 of 2 as undecided, and fails only on a regression', async () => {
  const cwd = temporaryFolder();
  const threeCases = (at) => `c${at >> 1}`;
  const sets = {
    before: [...timed(SLOW, threeCases), ...tally('order-status', 2, 2)],
    after: [...timed(QUICK, threeCases), ...tally('order-status', 1, 2)],
  };
  for (const [name, rows] of Object.entries(sets)) {
    mkdirSync(join(cwd, name));
    writeFileSync(join(cwd, name, 'results.jsonl'), jsonl(rows));
  }
  const edaha = (...args) => startProcess(process.execPath, [BIN, 'compare', ...args], { cwd }).ended;

  const { code, stdout } = await edaha('before', 'after');
  expect(code).toBe(0);
  expect(stdout).toMatch(/Real changes.*\s+- tag returns: time 30.0 s to 9.0 s/);
  expect(stdout).toContain('order-status: passes 2 of 2 to 1 of 2 is undecided: too few trials');
  expect(stdout).toContain('| order-status | gives the date | 0 of 2 | 1 of 2 |');
  expect(stdout).toContain('--only order-status --trials 20');
  expect(stdout).toMatch(/```text[^]*░+[^]*█+[^]*```/);
  expect((await edaha('after', 'before')).code).toBe(1);
  expect((await edaha('before', 'nowhere')).code).toBe(2);
});

test('the tests and intervals agree with SciPy', () => {
  const sides = [9, 3].map((passes) => ({ passes, trials: 10 }));
  expect(testPasses([sides]).p).toBeCloseTo(0.0197666111, 9);
  expect(rateInterval(sides[1])).toEqual([expect.closeTo(0.0667395112, 9), expect.closeTo(0.6524528501, 9)]);
  const { p, interval } = testMeans([[SLOW, QUICK]]);
  expect(p).toBeCloseTo(0.0000248020515, 12);
  expect(interval()).toEqual([expect.closeTo(-24.858696, 6), expect.closeTo(-17.174637, 6)]);
});

test('one broken case is found among many that always pass', () => {
  const sound = many(200, (id) => tally(id, 5, 5));
  const { markdown, regressed } = compared([...sound, ...tally('x', 5, 5)], [...sound, ...tally('x', 0, 5)]);
  expect(regressed).toBe(true);
  expect(markdown).toContain('| x | 5 of 5 (48% to 100%) | 0 of 5 (0% to 52%) | **worse** |');
});

test('small falls in many cases add up, though each is undecided', () => {
  const { markdown } = compared(
    many(10, (id) => tally(id, 2, 2)),
    many(10, (id) => tally(id, 1, 2)),
  );
  expect(markdown).toMatch(/## Regressions\s+- All cases: passes 20 of 20 to 10 of 20\n\n/);
});

test('more trials of a hard case are no regression', () => {
  const easy = tally('easy', 50, 50);
  expect(compared([...easy, ...tally('hard', 1, 5)], [...easy, ...tally('hard', 40, 200)]).regressed).toBe(false);
});

test('a real rise in time that is small is no regression', () => {
  const times = (base) => timed([0, 1, 2, 3, 4, 5].map((at) => base + at / 100));
  const { markdown, regressed } = compared(times(10), times(10.5));
  expect(markdown).toContain('a real change, for the worse');
  expect(regressed).toBe(false);
});

test('with nothing changed, forty flaky cases seldom raise an alarm', () => {
  let seed = 7;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const trial = (id) => row(id, { ok: random() < 0.7, latency_s: 5 * Math.exp(2 * random()) });
  const side = () => many(40, (id) => many(8, () => trial(id)));
  const alarms = many(60, () => compared(side(), side())).filter(({ regressed }) => regressed);
  expect(alarms.length).toBeLessThanOrEqual(6);
});

test('flags an outlier by its line, and tells what was left out or differs', () => {
  const before = [...timed([10, 11, 9, 10]), row('gone')];
  const after = [...timed([10, 11, 95]), row('a', { prompt: 'Other', model: 'b' }), row('a', { status: 'error' })];
  const { markdown } = compared(before, `${jsonl(after)}{"prompt_id": "a", "pro`);
  expect(markdown).toMatch(/a, line 3 of .*: time 95.0 s, against a median of 10.5 s/);
  for (const note of [
    'left out: gone',
    '1 line with the status "error"',
    '1 line cut short',
    'itself differs',
    'models differ',
  ])
    expect(markdown).toContain(note);
});

test('says that rehearsals are rehearsals, and will not set one against a real eval', () => {
  expect(compared([row('a', { rehearsal: true })], [row('a', { model: 'fake' })]).markdown).toContain('**Rehearsal.**');
  expect(() => compared([row('a')], [row('a', { rehearsal: true })])).toThrow('holds a rehearsal');
});

test('names stay text', () => {
  const id = '<img src=x> | [a](b)\n```';
  const { markdown } = compared(
    [row(id, { tags: [id] })],
    [row(id, { tags: [id], checks: [{ check: id, ok: false }] })],
  );
  const html = micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
  expect(html).not.toMatch(/<img|<a /);
  expect(html).toContain('<td>&lt;img src=x&gt; | [a](b) ```</td>');
});

test('reads a file as Windows saves it, and names the line of a bad one', () => {
  const rows = tally('a', 1, 2);
  const windows = `\uFEFF${jsonl(rows).replaceAll('\n', '\r\n').trimEnd()}`;
  expect(readResults(saved(windows)).results).toEqual(readResults(saved(rows)).results);
  expect(() => readResults(saved([row('a'), row('a', { latency_s: -1 })]))).toThrow(':2: Bad latency_s');
  expect(() => readResults(saved(`oops\n${jsonl(rows)}`))).toThrow(':1: This line is not JSON');
  expect(() => readResults(saved(''))).toThrow('no graded trials');
  expect(() => compared([row('a')], [row('b')])).toThrow('no case in common');
});

test('a status counts whatever its case and spacing', () => {
  const { results, notes } = readResults(saved(['OK', ' ok ', 'Error'].map((status) => row('a', { status }))));
  expect(results).toHaveLength(2);
  expect(notes).toEqual([expect.stringContaining('1 line with the status "error"')]);
});
