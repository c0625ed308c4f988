import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { fan, numbers } from '../run/fan.js';
import { cut, httpError, streamError, useEdaha } from '../support/index.js';

const edaha = useEdaha({ agents: { fan: fan('leaf'), leaf: { tools: [] } } });

const echo = ({ prompt }) => `${prompt}ok`;
const reportOf = (count) => `${numbers(count).items.join('ok ')}ok\n`;
const LATER = httpError(429, { headers: { 'retry-after': '1' } });

test('200 leaves end done, though 30% of calls are refused or cut', async ({ annotate }) => {
  const troubles = [LATER, httpError(429), httpError(529), streamError(), ['Half', cut()], ['Half', cut()]];
  let calls = 0;
  edaha.script({ leaf: (request) => sleep(100, troubles[(calls++ * 7) % 20] ?? echo(request)) });
  const { run, report } = await edaha.run('fan', { input: numbers(200) });
  expect(run.status).toBe('done');
  expect(report).toBe(reportOf(200));
  expect(calls).toBeGreaterThan(280);
  await annotate(`${calls} calls in ${run.endedAt - run.createdAt} ms`);
});

test.for([
  ['says when to come back', LATER],
  ['does not', httpError(429)],
])(
  '20 runs at once end done against a model that admits 50 requests a second and %s',
  async ([, refusal], { annotate }) => {
    const admitted = [];
    edaha.script((request) => {
      if (admitted.at(-50) > request.at - 1000) return refusal;
      admitted.push(request.at);
      return sleep(100, echo(request));
    });
    const began = Date.now();
    const runs = await Promise.all(Array.from({ length: 20 }, () => edaha.run('fan', { input: numbers(15) })));
    expect(runs.map(({ run, report }) => [run.status, report])).toEqual(Array(20).fill(['done', reportOf(15)]));
    expect(admitted).toHaveLength(300);
    await annotate(`${edaha.model.requests.length - 300} refusals, ${Date.now() - began} ms`);
  },
);

test('slow calls hold up neither their siblings nor another run', async () => {
  const gate = Promise.withResolvers();
  edaha.script({ leaf: (request) => (request.prompt === 'slow' ? gate.promise : echo(request)) });
  const id = await edaha.start('fan', { input: { items: [...Array(30).fill('slow'), 'quick'] } });
  await vi.waitUntil(async () => (await edaha.get(`/runs/${id}`)).usage.calls === 1, { timeout: 20_000 });
  expect((await edaha.run('fan', { input: numbers(8) })).report).toBe(reportOf(8));
  gate.resolve('ok');
  expect((await edaha.wait(id)).run.status).toBe('done');
});

// EDAHA_LONG_CALL_SECONDS=160 outlasts the eviction of an idle object.
const seconds = Number(process.env.EDAHA_LONG_CALL_SECONDS ?? 12);

test(
  'a call that outlasts its claim is made once, with nobody polling',
  { timeout: (seconds + 60) * 1000 },
  async () => {
    edaha.script({ leaf: () => sleep(seconds * 1000, 'ok') });
    const id = await edaha.start('fan', { input: numbers(1) });
    await vi.waitUntil(() => edaha.model.requests.length, { timeout: 20_000 });
    await edaha.model.requests[0].closed;
    expect(await edaha.wait(id)).toMatchObject({ run: { status: 'done', usage: { calls: 1 } }, report: 'ok\n' });
  },
);

test.skipIf(process.platform !== 'linux')(
  'a server that stands still for longer than a claim lasts repeats no call',
  async () => {
    const gate = Promise.withResolvers();
    edaha.script({ leaf: (request) => gate.promise.then(() => echo(request)) });
    const id = await edaha.start('fan', { input: numbers(8) });
    await vi.waitUntil(() => edaha.model.requests.length === 8, { timeout: 20_000 });
    const workerd = Number(execFileSync('pgrep', ['-P', `${process.pid}`, '-x', 'workerd']));
    process.kill(workerd, 'SIGSTOP');
    await sleep(11_000).finally(() => process.kill(workerd, 'SIGCONT'));
    await sleep(1000);
    gate.resolve();
    expect(await edaha.wait(id)).toMatchObject({ run: { status: 'done', usage: { calls: 8 } }, report: reportOf(8) });
  },
);
