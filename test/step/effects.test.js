import { beforeEach, describe, expect, test } from 'vitest';
import { useBank } from '../support/bank.js';
import { call, httpError, inOrder, stall, turns, useEdaha } from '../support/index.js';

const POLICY = 'https://example.com/policy';
const bank = await useBank();
beforeEach(() => void Object.assign(bank, { done: [], answer: () => 200 }));

const FEEDER = {
  steps: [
    { WebFetch: { url: POLICY, optional: true } },
    { WebFetch: { url: `${POLICY}/list`, as: 'list' } },
    { Agent: { subagent_type: 'poster', each: 'list', prompt: '{{ item }}', input: { note: 'same' } } },
  ],
  body: '{{ r3 | map: "answer" | join }}',
};

const edaha = useEdaha({
  vars: bank.vars,
  agents: {
    'tools.ts': bank.tools,
    clerk: { tools: 'WebFetch, Refund, Wire, Alerts' },
    noter: {
      steps: [
        { WebFetch: { url: POLICY, optional: true, as: 'policy' } },
        { Refund: { order: 'A1', note: '{{ policy | default: "none" }}' } },
      ],
      body: 'Refunded',
    },
    relay: {
      steps: [
        { WebFetch: { url: POLICY, optional: true, as: 'policy' } },
        { Agent: { subagent_type: 'poster', prompt: 'A1', input: { note: '{{ policy | default: "none" }}' } } },
      ],
      body: 'Relayed',
    },
    feeder: FEEDER,
    poster: {
      input: { note: { type: 'string' } },
      steps: [{ Refund: { order: '{{ prompt }}', note: '{{ input.note }}' } }],
      body: '{{ r1 }}',
    },
    ticker: {
      steps: [{ WebFetch: { url: `${POLICY}/{{ prompt }}`, optional: true } }, { Refund: { order: 'tick' } }],
      body: 'Ticked',
    },
    twice: { steps: ['one', 'two'].map((prompt) => ({ Agent: { subagent_type: 'ticker', prompt } })), body: 'Both' },
    boss: { tools: 'WebFetch, Agent(clerk, payer)' },
    payer: {
      input: { order: { type: 'string' } },
      steps: [{ Refund: { order: '{{ input.order }}' } }],
      body: '{{ r1 }}',
    },
  },
});

const fetchPolicy = call('WebFetch', { url: POLICY });
const refund = (note, more) => call('Refund', { order: 'A1', note, ...more });
const knows = ({ body }) => JSON.stringify(body.messages).includes('R-A1');

/** Runs while the policy is down, then resumes with it back. */
async function acrossResume(agent, before, after, options) {
  edaha.web({ [POLICY]: 404 });
  edaha.script(before);
  const { id, run } = await edaha.run(agent, { prompt: `See ${POLICY}`, ...options });
  expect(run.status).toBe('partial');
  edaha.web({ [POLICY]: 'Refund within 30 days.' });
  edaha.script(after);
  await edaha.post(`/runs/${id}/resume`);
  return edaha.wait(id);
}

describe('after a resume', () => {
  test('a model is shown what it had done, and the effect stays on record', async () => {
    const clerk = (note) => (request) =>
      request.turn === 1 ? fetchPolicy : knows(request) ? 'Refunded.' : refund(note);
    const { id, run } = await acrossResume('clerk', { clerk: clerk('Damaged') }, { clerk: clerk('In time') });

    expect([run.status, bank.done.length]).toEqual(['done', 1]);
    expect((await edaha.get(`/runs/${id}/nodes/root`)).effects).toEqual([
      { tool: 'Refund', args: '{"note":"Damaged","order":"A1"}', outcome: 'R-A1', round: 1 },
    ]);
  });

  test('a parent and its new child are shown what an earlier child had done', async () => {
    const script = (prompt) => ({
      boss: turns(fetchPolicy, call('Agent', { subagent_type: 'clerk', prompt }), 'Settled.'),
      clerk: (request) => (knows(request) ? 'Refunded.' : refund(prompt)),
    });
    const { run } = await acrossResume('boss', script('Refund it'), script('Refund it, in time'));

    expect([run.status, bank.done.length]).toEqual(['done', 1]);
    expect(edaha.model.requestsOf('boss').at(-2).latest).toContain('Refund {"note":"Refund it","order":"A1"}: R-A1');
  });

  test('the same call by another child is not made again', async () => {
    const script = (prompt) => ({
      boss: turns(fetchPolicy, call('Agent', { subagent_type: 'payer', prompt, input: { order: 'A1' } }), 'Settled.'),
    });
    const { run, nodesOf } = await acrossResume('boss', script('Pay'), script('Pay now'));

    expect([run.status, bank.done.length]).toEqual(['done', 1]);
    expect(nodesOf('payer').map(({ summary }) => summary)).toEqual(['R-A1', 'R-A1']);
    expect(nodesOf('payer')[1].receipt.notes).toEqual([expect.stringContaining('was not run again')]);
  });

  test.each(['noter', 'relay'])(
    'a step is not run again with other arguments, and the run says so: %s',
    async (root) => {
      const { run } = await acrossResume(root, {}, {});
      expect(bank.done).toHaveLength(1);
      expect(run).toMatchObject({
        status: 'partial',
        reason: expect.stringContaining('not run with its new arguments'),
        resume: null,
      });
    },
  );

  test("a new item has its own effect, and not a vanished item's", async () => {
    edaha.web({ [POLICY]: 404, [`${POLICY}/list`]: ['One', 'Two'] });
    const { id } = await edaha.run('feeder');
    edaha.web({ [POLICY]: 'Text', [`${POLICY}/list`]: ['One', 'Three'] });
    await edaha.restart({
      agents: { feeder: { ...FEEDER, steps: [{ Glob: { pattern: '*' } }, ...FEEDER.steps.slice(1)] } },
    });
    await edaha.post(`/runs/${id}/resume`);
    expect((await edaha.wait(id)).run).toMatchObject({ status: 'done', answer: 'R-One R-Three' });
    expect(bank.done).toHaveLength(3);
  });

  test('each child of a wide fan-out is shown the effect for its own item, and not all the others', async () => {
    const orders = Array.from({ length: 450 }, (_, at) => `N${at}x`);
    const script = (word) => ({
      boss: turns(
        fetchPolicy,
        call('Agent', { subagent_type: 'clerk', each: 'input.orders', prompt: `${word} {{ item }}` }),
        'Settled.',
      ),
      clerk({ prompt, text }) {
        const [order] = /N\d+x/.exec(prompt);
        return text.includes(`R-${order}`) ? 'Refunded.' : call('Refund', { order, note: word });
      },
    });
    const { run } = await acrossResume('boss', script('Refund'), script('Repay'), {
      input: { orders },
      limits: { nodes: 1000, budget: 50 },
    });

    expect([run.status, bank.done.length]).toEqual(['done', 450]);
    expect(edaha.model.requestsOf('clerk').at(-1).prompt.match(/R-N/g)).toHaveLength(1);
  });

  test('the approver is shown what had been done', async () => {
    edaha.web({ [POLICY]: 404 });
    const wiring = (note) => ({ clerk: turns(fetchPolicy, call('Wire', { order: 'A1', note }), 'Wired.') });
    edaha.script(wiring('first'));
    const { id, run } = await edaha.run('clerk', { prompt: POLICY });
    await edaha.post(`/runs/${id}/answers`, { question: run.questions[0].id, answer: 'yes' });
    await expect(edaha.post(`/runs/${id}/answers`, { question: run.questions[0].id, answer: 'no' })).rejects.toThrow(
      /409.*Already approved\./,
    );
    await edaha.wait(id);
    edaha.script(wiring('second'));
    await edaha.post(`/runs/${id}/resume`);

    const [{ text }] = (await edaha.wait(id)).run.questions;
    expect(text).toMatch(/"second".*Already done.*Wire {"note":"first","order":"A1"}: R-A1/s);
  });
});

test('a child that takes the place of a failed one is shown its effects', async () => {
  const start = (prompt, more) => call('Agent', { subagent_type: 'clerk', prompt, ...more });
  edaha.script({
    boss: turns(start('Refund'), start('Try again', { replaces: 'r1' }), 'Settled.'),
    clerk: (request) => (!knows(request) ? refund(request.prompt) : request.turn > 1 ? httpError(400) : 'Refunded.'),
  });
  const { run } = await edaha.run('boss');
  expect([run.status, bank.done.length]).toEqual(['done', 1]);
});

test('a child that takes the place of one whose answer was of no use does not repeat its effect', async () => {
  const all = call('Agent', { subagent_type: 'clerk', each: 'input.orders', prompt: '{{ item }}', as: 'rows' });
  edaha.script({
    boss: turns(all, call('Agent', { subagent_type: 'clerk', prompt: 'b again', replaces: 'rows' }), 'Settled.'),
    clerk: ({ turn, prompt }) =>
      turn === 1 ? call('Refund', { order: prompt[0] }) : prompt === 'b' ? 'Paid.' : { paid: true },
  });
  const { run } = await edaha.run('boss', { input: { orders: ['a', 'b', 'c'] } });
  expect([run.status, bank.done.length]).toEqual(['done', 3]);
});

test('a later child makes the same call as an earlier one that only lacks something', async () => {
  edaha.web({ [`${POLICY}/one`]: 404, [`${POLICY}/two`]: 'Text' });
  await edaha.run('twice');
  expect(bank.done).toHaveLength(2);
});

test('a message after a cancel is heard before the cancelled call is made', async () => {
  const replies = ({ latest }) => (latest.includes('Wrong order') ? 'Left alone.' : call('Wire', { order: 'A1' }));
  edaha.script({ clerk: replies });
  const { id } = await edaha.run('clerk');
  await edaha.post(`/runs/${id}/cancel`);
  await edaha.post(`/runs/${id}/messages`, { text: 'Wrong order!' });
  expect((await edaha.wait(id)).run).toMatchObject({ status: 'done', answer: 'Left alone.' });
  expect(edaha.model.requests[1].results[0].text).toContain('had not finished');
});

describe('an unknown outcome stays in the report', () => {
  test('when another call replaces it', async () => {
    bank.answer = ({ note }) => (note === 'first' ? 504 : 200);
    edaha.script({ clerk: turns(refund('first'), refund('second', { edaha_replaces: 'r1' }), 'Refunded.') });
    const { run, report } = await edaha.run('clerk');
    expect([run.status, run.resume, report]).toEqual([
      'partial',
      null,
      expect.stringContaining('Refund: outcome unknown'),
    ]);
  });

  test('when a resume takes its call back', async () => {
    bank.answer = () => 504;
    const { run, report } = await acrossResume(
      'clerk',
      { clerk: turns(fetchPolicy, refund(''), 'Hm.') },
      { clerk: turns(fetchPolicy, 'Fine.') },
    );
    expect([run.status, report]).toEqual(['partial', expect.stringContaining('Refund: outcome unknown')]);
  });
});

test('siblings with the same call each make it, though one then fails', async () => {
  const start = (prompt) => call('Agent', { subagent_type: 'clerk', prompt });
  const failed = Promise.withResolvers();
  edaha.script({
    boss: turns([start('one'), start('two')], 'Settled.'),
    async clerk({ prompt, turn }) {
      if (prompt === 'one' && turn > 1) return (setTimeout(() => failed.resolve(), 300), httpError(400));
      if (prompt === 'two') await failed.promise;
      return turn === 1 ? refund('') : 'Refunded.';
    },
  });
  await edaha.run('boss');
  expect(bank.done).toHaveLength(2);
});

test('a follow-up may ask for an effect again, but one that follows a cancelled one does not repeat it', async () => {
  const afterwards = inOrder('Refunded.', stall(), 'Refunded.');
  edaha.script({ clerk: (request) => (request.results.length ? afterwards(request) : refund('')) });
  const { id } = await edaha.run('clerk');
  await edaha.post(`/runs/${id}/messages`, { text: 'Once more' });
  await expect.poll(() => edaha.model.requests).toHaveLength(4);
  await edaha.post(`/runs/${id}/cancel`);
  expect(bank.done).toHaveLength(2);

  await edaha.post(`/runs/${id}/messages`, { text: 'Once more, please' });
  expect((await edaha.wait(id)).run.status).toBe('done');
  expect(bank.done).toHaveLength(2);
});

describe('a tool that fails', () => {
  const alerts = (order, more) => call('Alerts', { order, ...more });

  test.each([
    ['and is not tried again', [], 'partial'],
    ['and succeeds with other arguments', [alerts('B')], 'partial'],
    ['and then succeeds', [alerts('A')], 'done'],
    ['and is replaced by name', [alerts('B', { edaha_replaces: 'r1' })], 'done'],
  ])('%s', async (_, more, status) => {
    const statuses = [500];
    bank.answer = () => statuses.shift() ?? 200;
    edaha.script({ clerk: turns(alerts('A'), ...more, 'No alerts.') });
    const { run, report } = await edaha.run('clerk');
    expect(run.status).toBe(status);
    expect(report.includes('The bank answered 500')).toBe(status === 'partial');
  });

  test.each([
    [400, 'partial'],
    [409, 'done'],
  ])('to have its effect is missing, unless it refused: %i', async (answer, status) => {
    bank.answer = () => answer;
    edaha.script({ clerk: turns(refund(''), 'Refunded.') });
    expect((await edaha.run('clerk')).run.status).toBe(status);
  });
});
