import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';

/** What the tools change: it notes each request, and answers as `bank.reply` says. */
const bank = {};
async function serve(request, response) {
  bank.payments.push(JSON.parse(Buffer.concat(await request.toArray()).toString()));
  response.writeHead(await bank.reply()).end();
}
const server = createServer((request, response) => void serve(request, response)).listen(0, '127.0.0.1');
await once(server, 'listening');
beforeEach(() => void Object.assign(bank, { payments: [], reply: () => 200 }));
afterAll(() => server.close().closeAllConnections());

const PAY = `
import { defineTool } from 'edaha';
import * as z from 'zod';

export const payment = (name: string, approval?: boolean) => defineTool({
  name,
  approval,
  description: 'Pays someone',
  input: z.object({ to: z.string(), dollars: z.number().max(100).default(5) }),
  async run(args, { idempotencyKey, env, signal }) {
    const body = JSON.stringify({ ...args, idempotencyKey });
    const response = await fetch(env.BANK, { method: 'POST', body, signal });
    if (!response.ok) throw new Error('Refused with ' + env.BANK_TOKEN);
    return { paid: args.dollars };
  },
});`;

const TOOLS = `
import { defineTool } from 'edaha';
import { z } from 'zod';
import { payment } from './bank/tools/pay.ts';

const day = defineTool({
  name: 'Day',
  description: 'Gives a weekday',
  readOnly: true,
  input: z.object({ date: z.iso.date().transform((text) => new Date(text)) }),
  run: ({ date }) => date.getUTCDay(),
});
export default [day, payment('Pay'), payment('Tip', false), payment('Wire', true)];`;

const tools = 'Day, Pay, Tip, Wire, WebFetch';
const edaha = useEdaha({
  vars: { BANK: `http://127.0.0.1:${server.address().port}`, BANK_TOKEN: 'open-sesame' },
  agents: {
    'tools.ts': TOOLS,
    'bank/tools/pay.ts': PAY,
    'bank/teller': { tools },
    'bank/manager': { tools, permissionMode: 'bypassPermissions' },
    'bank/auditor': { tools, permissionMode: 'plan' },
    'bank/payroll': { steps: [{ Tip: { to: '{{ prompt }}', as: 'tip' } }], body: 'Paid {{ tip.paid }}.' },
  },
});

const echo = ({ results }) => results.map(({ text }) => text).join('\n');
const tip = call('Tip', { to: 'Ann' });

async function resume(id) {
  await edaha.post(`/runs/${id}/resume`);
  return edaha.wait(id);
}

test('a tool is declared from its schema, which guards it, and its result is stored by name', async () => {
  edaha.script({
    teller: turns(call('Pay', { to: 'Ann', dollars: 101 }), [
      call('Day', { date: '2027-01-02', as: 'day' }),
      call('Return', { template: 'Day {{ day }}' }),
    ]),
  });
  const { report } = await edaha.run('teller');

  const [first, second] = edaha.model.requests;
  expect(first.body.tools.find(({ name }) => name === 'Pay')).toMatchObject({
    description: 'Pays someone',
    input_schema: { required: ['to'], properties: { dollars: { maximum: 100 } } },
  });
  expect(second.results[0]).toMatchObject({ isError: true, text: expect.stringContaining('Bad arguments for Pay') });
  expect([report, bank.payments]).toEqual(['Day 6\n', []]);
});

test.each([
  ['teller', 'Pay', 'waiting'],
  ['teller', 'Tip', 'done'],
  ['manager', 'Pay', 'done'],
  ['manager', 'Wire', 'waiting'],
])('when the %s calls %s, the run is %s', async (agent, tool, status) => {
  edaha.script({ [agent]: turns(call(tool, { to: 'Ann' }), 'Ok') });
  const { run } = await edaha.run(agent);

  expect([run.status, bank.payments.length]).toEqual([status, status === 'done' ? 1 : 0]);
  expect(run.questions.every(({ text }) => text.includes('"dollars": 5'))).toBe(true);
});

test('plan offers only what is read-only', async () => {
  edaha.script({ auditor: 'Ok' });
  await edaha.run('auditor');

  expect(edaha.model.requests[0].tools.filter((name) => tools.includes(name))).toEqual(['Day', 'WebFetch']);
});

test('a second try after a failure has the same key; a second payment has its own', async () => {
  bank.reply = () => (bank.payments.length === 1 ? 500 : 200);
  edaha.script({ teller: turns(tip, [tip, tip], 'Ok') });
  await edaha.run('teller');

  const [failed, retried, another] = bank.payments.map(({ idempotencyKey }) => idempotencyKey);
  expect([retried === failed, another === failed, bank.payments.length]).toEqual([true, false, 3]);
  expect(edaha.model.requests[1].results[0].text).toMatch(/^Tip failed: Refused with \[secret\]$/m);
});

test('a call that a crash interrupts has an unknown outcome, and not even a resume runs it again', async () => {
  bank.reply = () => new Promise(() => {});
  const id = await edaha.start('payroll', { prompt: 'Ann' });
  await expect.poll(() => bank.payments, { timeout: 20_000 }).toHaveLength(1);
  await edaha.restart();
  bank.reply = () => 200;

  expect((await edaha.wait(id)).run).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('outcome unknown'),
  });
  await expect(resume(id)).rejects.toThrow(/would end the same way.*outcome unknown/);
  expect(bank.payments).toHaveLength(1);
});

test('a resume does not repeat a finished call, though the model makes it in another turn', async () => {
  const fetch = call('WebFetch', { url: 'https://example.com/rates' });
  edaha.web({ '*': 404 });
  edaha.script({ teller: turns(fetch, call('Tip', { to: 'Ann', dollars: 7 }), 'Paid.') });
  const { id, run } = await edaha.run('teller', { prompt: 'See https://example.com/rates' });
  expect(run.status).toBe('partial');

  edaha.web({ '*': 'Rates' });
  const again = call('Tip', { dollars: 7, to: 'Ann', as: 'tip' });
  edaha.script({ teller: turns(fetch, call('Day', { date: '2027-01-02' }), again, echo) });
  const resumed = await resume(id);

  expect([resumed.run.status, bank.payments.length]).toEqual(['done', 1]);
  expect(resumed.report).toMatch(/paid.*7/);
});

test('a step that failed runs again on resume', async () => {
  bank.reply = () => 500;
  const { id, run } = await edaha.run('payroll', { prompt: 'Ann' });
  expect(run.status).toBe('failed');

  bank.reply = () => 200;
  expect((await resume(id)).report).toBe('Paid 5.\n');
  expect(bank.payments[1]).toEqual(bank.payments[0]);
});
