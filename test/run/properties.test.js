// Random runs on the real engine, all living through the same crashes, resumes, follow-ups and edits to the files.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { useBank } from '../support/bank.js';
import { call, httpError, useEdaha } from '../support/index.js';

const RUNS = Number(process.env.EDAHA_PROPERTY_RUNS ?? 60);
const SEED = Number(process.env.EDAHA_PROPERTY_SEED ?? 7);
const ERAS = 3;
const POLICY = 'https://example.com/policy';

/** Each edit changes a prompt, loosens a schema, and moves the steps that have effects. */
function agentsOf(era) {
  const input = { order: { type: 'string', maxLength: era ? 99 : 12 } };
  const padding = Array.from({ length: era }, (_, at) => ({ Glob: { pattern: `${at}` } }));
  const batch = (child) => ({
    input: { orders: { type: 'array' } },
    steps: [
      ...padding,
      { WebFetch: { url: `${POLICY}/{{ prompt }}`, optional: true } },
      { Agent: { subagent_type: child, each: 'input.orders', prompt: `Era ${era}`, as: 'rows' } },
    ],
    body: '{% for row in rows %}{{ row.item }}={{ row.answer }} {% endfor %}',
  });
  return {
    clerk: { tools: 'Refund', input, body: `You are the clerk agent, with $${era} to spend.` },
    payer: {
      input,
      steps: [
        ...padding,
        { Refund: { order: '{{ input.order }}', as: 'paid' } },
        { WebFetch: { url: `${POLICY}/{{ input.order }}` } },
      ],
      body: '{{ paid }}',
    },
    clerks: batch('clerk'),
    payers: batch('payer'),
    boss: { tools: 'WebFetch, Agent(clerk, payer)', input: { orders: { type: 'array' }, child: { type: 'string' } } },
  };
}

/** A fault lasts until its era. A slow order is in flight when the first era ends in a crash. */
const until = fc.constantFrom(0, 0, 1, 2);
const orders = fc.record({
  isLong: fc.boolean(),
  failsBefore: until,
  failsAfter: until,
  slow: fc.constantFrom(null, null, null, null, 'model', 'bank'),
});
const plans = await fc.sample(
  fc.record({
    root: fc.constantFrom('clerks', 'payers', 'boss', 'boss'),
    child: fc.constantFrom('clerk', 'payer'),
    policyDown: until,
    orders: fc.array(orders, { minLength: 1, maxLength: 4 }),
    followUp: fc.constantFrom(null, 'answered', 'failed'),
  }),
  { seed: SEED, numRuns: RUNS },
);
const orderNamed = new Map();
for (const [run, plan] of plans.entries()) {
  plan.names = plan.orders.map(({ isLong }, at) => `o${run}x${at}${isLong && at === 0 ? 'z'.repeat(12) : ''}`);
  plan.names.forEach((name, at) => orderNamed.set(name, plan.orders[at]));
}

let era = 0;
const never = new Promise(() => {});
const bank = await useBank();
bank.answer = ({ order }) => (era < orderNamed.get(order).failsBefore ? 400 : 200);
bank.delay = ({ order }) => era === 0 && orderNamed.get(order).slow === 'bank' && never;

/** These models word each call differently in each era, and refund whatever they are not shown to be refunded. */
const script = {
  clerk({ prompt, body, results }) {
    const [, order] = /^order: (\w+)/m.exec(prompt);
    const { slow, failsAfter } = orderNamed.get(order);
    const shown = JSON.stringify(body.messages);
    if (era === 0 && slow === 'model') return never;
    if (shown.includes(`R-${order}`)) return era < failsAfter ? httpError(400) : `R-${order}`;
    if (results.length || shown.includes(`${order}\\"}: outcome unknown`)) return httpError(400);
    return call('Refund', { order, note: `Era ${era}` });
  },
  boss({ prompt, turn, latest, results }) {
    if (latest.startsWith('Fail')) return httpError(400);
    if (latest.startsWith('Why')) return 'Because.';
    const [, run, child] = /policy\/(\d+).*child: (\w+)/s.exec(prompt);
    if (turn === 1) return call('WebFetch', { url: `${POLICY}/${run}` });
    if (turn > 2) return `Gave up: ${results.length}`;
    return [
      call('Agent', { subagent_type: child, each: 'input.orders', prompt: `Era ${era}`, as: 'rows' }),
      call('Return', { template: '{% for row in rows %}{{ row.item }}={{ row.answer }} {% endfor %}' }),
    ];
  },
};

function policy({ url }) {
  const name = url.split('/').at(-1);
  return era < (plans[name]?.policyDown ?? orderNamed.get(name).failsAfter) ? 404 : 'Refund.';
}

const edaha = useEdaha({
  vars: bank.vars,
  agents: { 'tools.ts': bank.tools, ...agentsOf(0) },
  script,
  web: { '*': policy },
});

const refundsOf = (order) => bank.done.filter((refund) => refund.order === order).length;

function check(plan, { run }) {
  const about = JSON.stringify({ era, plan, reason: run.reason });
  expect(Math.max(...plan.names.map(refundsOf)), `An effect happened twice: ${about}`).toBeLessThanOrEqual(1);
  if (run.status !== 'done') return;
  expect(plan.names.map(refundsOf), `It is done, and an item is not: ${about}`).toEqual(plan.names.map(() => 1));
  if (!run.followUp) expect(run.answer.trim(), about).toBe(plan.names.map((name) => `${name}=R-${name}`).join(' '));
}

async function liveOn(plan) {
  const settled = async () => {
    const ended = await edaha.wait(plan.id);
    check(plan, ended);
    return ended.run;
  };
  let run = await settled();
  if (plan.root === 'boss' && plan.followUp && era === 1 && run.status !== 'done') {
    await edaha.post(`/runs/${plan.id}/messages`, { text: plan.followUp === 'failed' ? 'Fail now' : 'Why?' });
    run = await settled();
  }
  // A resume that can get no further is refused.
  if (run.status !== 'done') await edaha.request('POST', `/runs/${plan.id}/resume`, {});
  return settled();
}

test(
  'a run is done only if every item has its own answer, and no effect happens twice',
  { timeout: 600_000 },
  async () => {
    for (const [at, plan] of plans.entries()) {
      const isBoss = plan.root === 'boss';
      const input = { orders: plan.names, ...(isBoss && { child: plan.child }) };
      plan.id = await edaha.start(plan.root, { prompt: isBoss ? `${POLICY}/${at}` : `${at}`, input });
    }
    const isSlow = ({ orders }) => orders.some(({ slow }) => slow);
    await Promise.all(plans.map(async (plan) => isSlow(plan) || check(plan, await edaha.wait(plan.id))));

    let runs;
    for (let next = 1; next < ERAS; next++) {
      era = next;
      await edaha.restart({ agents: agentsOf(era) });
      runs = await Promise.all(plans.map(liveOn));
    }

    // Once nothing fails, only a refund that the crash cut off keeps a run from being done.
    const unfinished = plans.filter((_, at) => runs[at].status !== 'done');
    expect(unfinished.filter(({ orders }) => !orders.some(({ slow }) => slow === 'bank'))).toEqual([]);
    expect(unfinished.length).toBeLessThan(RUNS / 2);
  },
);
