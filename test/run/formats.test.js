// Opens each released format's state folder with today's code. formats/write.test.js says what the folders hold.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Validator } from '@cfworker/json-schema';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { eventually } from '../chat/mocks/service.js';
import { scheduleOf, tick } from '../schedules/tick.js';
import { call, rss } from '../support/index.js';
import { FILLER, loadDump, restoreState } from './formats/dump.js';
import { FEED, itemsNamed, NOTES, POLICY, startWorld, SURVEY } from './formats/setup.js';

const FIXTURES = join(import.meta.dirname, 'formats/fixtures');
/** Long enough for the pending letter to be due, and too short for a question to expire. */
const AGE_MS = 5 * 60_000;
const MANUAL_TEXT = FILLER.repeat(10_000);

const echo = ({ results }) => results.map(({ text }) => text).join('\n');
const grade = ({ prompt }) => `${/Alpha|Beta|Gamma/.exec(prompt)[0]} is fair`;
const hasMade = ({ history }, tool) => history.some(({ name, isError }) => name === tool && !isError);

/** Asks for its refund again: with the same arguments if it is shown the first one's receipt, and else with others. */
const refunding = (order, receipt) => (request) => {
  if (!hasMade(request, 'WebFetch')) return call('WebFetch', { url: POLICY });
  if (request.results[0]?.name === 'Refund') return echo(request);
  return call('Refund', { order, dollars: JSON.stringify(request.body.messages).includes(receipt) ? 80 : 85 });
};

const SCRIPT = {
  leaf: ({ prompt }) => `Saw ${prompt} at last`,
  lead: ({ latest }) =>
    latest.includes('And wetter?') ? 'The south is wetter' : call('Return', { template: '{{ north }}, {{ south }}' }),
  talker: ({ latest }) => `On ${latest}`,
  clerk: refunding('A1', 'R-1'),
  teller: refunding('E5', 'R-3'),
  cashier: echo,
  asker: echo,
  scout: 'They hunt at night: https://example.com/owls',
  grader: grade,
  marker: grade,
};

/** Marks one run as stored by a later edaha. */
function withNewerRun(files, id) {
  const dumps = files['Run.sql'].split(/^(?=-- )/m);
  const marked = dumps.map((dump) =>
    dump.includes(`{"id":"${id}"`) ? `${dump}UPDATE format SET version = 999;\n` : dump,
  );
  return { ...files, 'Run.sql': marked.join('') };
}

// The tests share a server, so those that only read come first. The killed runs go on meanwhile.
describe.each(readdirSync(FIXTURES))('a state folder of format %s', (format) => {
  const files = loadDump(join(FIXTURES, format), Date.now() - AGE_MS);
  const runs = JSON.parse(files['runs.json']);
  const { cached: newer, killedInEach, killedBeforeEdit, killedInEffect, ...resting } = runs;
  let world;
  let edaha;

  beforeAll(async () => {
    world = await startWorld({ script: SCRIPT, web: { [POLICY]: 'Refund within 30 days.' } });
    ({ edaha } = world);
    await edaha.local().close();
    rmSync(world.state, { recursive: true });
    restoreState(world.state, withNewerRun(files, newer.id));
    // The upgrade comes with an edit: the marker now takes the item that it refused.
    const input = { title: { type: 'string' }, pages: { type: 'integer', default: 1 } };
    await edaha.restart({ agents: { marker: { tools: [], input } } });
  });
  afterAll(() => world?.close());

  const get = (run, path = '') => edaha.get(`/runs/${run.id}${path}`);
  const listed = async (query) => (await edaha.get(`/runs?${query}`)).runs;
  const idsIn = (list) => list.map(({ id }) => id);
  const askedOf = (agent) => edaha.model.requestsOf(agent);
  const paymentsFor = (order) => world.bank.requests.filter(({ body }) => body.order === order);
  const callsOf = async (run) => (await get(run, '/nodes/root')).turns.flatMap(({ calls }) => calls);

  async function steer(run, action, body) {
    await edaha.post(`/runs/${run.id}/${action}`, body);
    return edaha.wait(run.id);
  }

  /** Watches the list, as a look at the run itself would set it going. */
  async function endedUnwatched({ id, agent }) {
    const hasEnded = async () => (await listed(`agent=${agent}`)).find((run) => run.id === id).endedAt;
    await vi.waitUntil(hasEnded, { timeout: 40_000, interval: 250 });
    return edaha.wait(id);
  }

  test('the runs are listed, newest first, by page and by filter', async () => {
    const newestFirst = Object.values(runs).toSorted((a, b) => b.createdAt - a.createdAt);
    const first = await edaha.get('/runs?limit=4');
    const all = [...first.runs, ...(await listed(`cursor=${first.cursor}`))];
    expect(idsIn(all)).toEqual(idsIn(newestFirst));
    for (const { nodes: _nodes, ...summary } of Object.values(resting).filter(({ endedAt }) => endedAt)) {
      expect(all.find(({ id }) => id === summary.id)).toMatchObject(summary);
    }
    expect(idsIn(await listed('agent=lead'))).toEqual(idsIn([runs.conversation, runs.atLimit, runs.failedChild]));
    expect(idsIn(await listed('active=true&agent=asker'))).toEqual([runs.question.id]);
    expect(await listed('active=true&agent=lead')).toEqual([]);
    expect(idsIn(await listed('status=cancelled'))).toEqual([runs.cancelledFollowUp.id]);
    expect(idsIn(await listed('status=partial&q=around'))).toEqual([runs.failedChild.id]);
  });

  test.for(Object.keys(resting))('the run "%s" shows what it showed then', async (name) => {
    expect(await get(runs[name])).toMatchObject(runs[name]);
  });

  test("every view fits today's OpenAPI document", async () => {
    const { paths, components } = await edaha.get('/openapi.json');
    async function check(route, run, node) {
      const path = route.replace('{id}', run?.id).replace('{node}', node?.id);
      const { schema } = paths[route].get.responses[200].content['application/json'];
      const { errors } = new Validator({ ...schema, components }, '2020-12').validate(await edaha.get(path));
      expect({ path, errors }).toEqual({ path, errors: [] });
    }
    await check('/runs');
    await check('/agents');
    for (const run of Object.values(resting)) {
      for (const route of ['', '/rounds', '/files']) await check(`/runs/{id}${route}`, run);
      for (const node of run.nodes) await check('/runs/{id}/nodes/{node}', run, node);
    }
  });

  test('every round has its message, its ending and its report', async () => {
    async function roundsOf(run) {
      const { rounds } = await get(run, '/rounds');
      const read = async ({ round, kind, message, status }) => [
        kind,
        message,
        status,
        await get(run, `/rounds/${round}/report`),
      ];
      return Promise.all(rounds.map(read));
    }
    // Format 1 kept only the last round's status.
    const earlier = (status) => (format === '1' ? null : status);
    expect(await roundsOf(runs.conversation)).toEqual([
      ['start', 'Look again', earlier('partial'), expect.stringMatching(/^The south is missing.*The south\) failed/s)],
      ['resume', null, earlier('done'), 'Saw north, Saw south\n'],
      ['message', 'Which is colder?', 'done', 'The north is colder\n'],
    ]);
    expect(await roundsOf(runs.cancelledFollowUp)).toEqual([
      ['start', 'Tides', earlier('done'), 'On Tides\n'],
      ['message', 'Never mind', 'cancelled', expect.stringContaining('cancelled')],
    ]);
  });

  test('the list and the run agree on what can be resumed', async () => {
    const all = await listed('');
    for (const [run, shown] of [
      [runs.survey, { resume: null, followUp: false, questionCount: 0 }],
      [runs.refund, { resume: { limits: {} }, followUp: false }],
      [runs.conversation, { resume: null }],
      [runs.question, { resume: null, questionCount: 1 }],
    ]) {
      expect(await get(run)).toMatchObject(shown);
      expect(all.find(({ id }) => id === run.id)).toMatchObject(shown);
    }
    expect((await get(runs.conversation)).followUp).toBe(true);
  });

  test('a finished run has its report, results, long value and files', async () => {
    const { survey } = runs;
    const report = 'Saw Oslo, Saw Kyoto; 220000 characters\n';
    expect(await get(survey, '/report')).toBe(report);
    expect((await get(survey)).answer).toBe(report.trim());
    expect(await edaha.get('/agents/survey/report')).toBe(report);

    const [manual, towns] = await callsOf(survey);
    expect(towns).toMatchObject({ name: 'towns', status: 'done', children: idsIn(survey.nodes.slice(1)) });
    expect(await get(survey, `/nodes/root/results/${manual.id}`)).toBe(MANUAL_TEXT);
    expect(await get(survey, `/nodes/root/results/${towns.id}`)).toMatchObject([
      { item: 'Oslo', answer: 'Saw Oslo' },
      { item: 'Kyoto', answer: 'Saw Kyoto' },
    ]);
    expect(await get(survey, `/nodes/${towns.children[1]}`)).toMatchObject({
      task: { prompt: 'Kyoto' },
      system: expect.stringContaining('You are the leaf agent.'),
      answer: 'Saw Kyoto',
    });

    expect((await get(survey, '/files')).files).toMatchObject([
      { path: 'in/notes.txt', size: 29 },
      { path: 'out/manual.txt', size: MANUAL_TEXT.length },
    ]);
    expect(await get(survey, '/files/in/notes.txt')).toBe(`${NOTES}Surveyed\n`);
    expect(await get(survey, '/files/out/manual.txt')).toBe(MANUAL_TEXT);
  });

  test('a request with a used key gives the same run, which can then be deleted whole', async () => {
    const { id } = runs.survey;
    const again = await edaha.request('POST', '/runs', SURVEY, { 'idempotency-key': 'survey' });
    expect(await again.json()).toEqual({ id });
    expect(await get(runs.survey)).toMatchObject(runs.survey);

    const bucket = await edaha.local().miniflare.getR2Bucket('BUCKET');
    const stored = async () => (await bucket.list({ prefix: `runs/${id}/` })).objects;
    expect(await stored()).not.toEqual([]);
    expect((await edaha.request('DELETE', `/runs/${id}`)).status).toBe(204);
    expect(await stored()).toEqual([]);
    expect(await listed('agent=survey')).toEqual([]);
  });

  test('a run in a newer format is refused and left as it is', async () => {
    for (const method of ['DELETE', 'GET']) {
      const response = await edaha.request(method, `/runs/${newer.id}`);
      expect(response.status).toBe(409);
      expect((await response.json()).error.message).toMatch(/format 999.*Upgrade edaha/);
    }
  });

  test('a resume fetches what was missing, and does not repeat the refund that followed', async () => {
    expect(await get(runs.refund, '/report')).toMatch(/^Refunded A1\n.*policy: the server answered 404/s);
    const { run, report } = await steer(runs.refund, 'resume');
    expect(run.status).toBe('done');
    expect(report).toContain('R-1');
    expect(edaha.fetched).toContain(POLICY);
    expect(paymentsFor('A1')).toEqual([]);
    expect((await get(runs.refund, '/nodes/root')).effects).toMatchObject([
      { tool: 'Refund', args: expect.stringContaining('80'), outcome: expect.stringContaining('R-1'), round: 1 },
    ]);
  });

  test('a resume of steps does not repeat their refund', async () => {
    const { run, report } = await steer(runs.refundBySteps, 'resume');
    expect(run.status).toBe('done');
    expect(report).toBe('Paid as R-2\n');
    expect(paymentsFor('D4')).toEqual([]);
  });

  test('a refund whose turn an earlier resume took back is not repeated', async () => {
    const { report } = await steer(runs.refundBeforeResume, 'resume');
    expect(paymentsFor('E5')).toEqual([]);
    expect(report).toContain('R-3');
  });

  test('a resume redoes the failed child alone', async () => {
    expect(await get(runs.failedChild, '/report')).toContain('leaf (The south) failed');
    const { run, report } = await steer(runs.failedChild, 'resume');
    expect(run).toMatchObject({ status: 'done', round: 2, nodeCount: 3 });
    expect(report).toBe('Saw north, Saw south at last\n');
    expect(askedOf('leaf').map(({ prompt }) => prompt)).toEqual(['south']);
  });

  test('a run that met a limit is finished by the resume that it offers', async () => {
    const { run, report } = await steer(runs.atLimit, 'resume', (await get(runs.atLimit)).resume);
    expect(run.status).toBe('done');
    expect(report).toBe('Saw north, Saw south at last\n');
  });

  test('a conversation that was resumed and followed up goes on with its history', async () => {
    expect(await get(runs.conversation, '/report')).toBe('The north is colder\n');
    const { run, report } = await steer(runs.conversation, 'messages', { text: 'And wetter?' });
    expect(run).toMatchObject({ status: 'done', round: 4 });
    expect(report).toBe('The south is wetter\n');
    const { turn, body } = askedOf('lead').at(-1);
    expect(turn).toBe(4);
    expect(JSON.stringify(body.messages)).toMatch(/Look again.*Saw south.*Which is colder\?.*north is colder.*wetter/);
  });

  test('a conversation goes on after a cancelled follow-up, which is not sent again', async () => {
    const { run, report } = await steer(runs.cancelledFollowUp, 'messages', { text: 'Waves' });
    expect(run).toMatchObject({ status: 'done', round: 3 });
    expect(report).toBe('On Waves\n');
    expect(askedOf('talker').at(-1)).toMatchObject({ prompt: 'Tides', turn: 2 });
  });

  // The model refuses a thinking block whose system prompt, tools or earlier messages have changed.
  test('a conversation that searched the web is read, and goes on as it was sent', async () => {
    const { turns } = await get(runs.search, '/nodes/root');
    expect(turns.at(-1).text).toBe('See https://example.com/owls');
    expect(JSON.stringify([turns[0].searches, turns[0].calls])).toContain('"query":"owls"');
    const { run, report } = await steer(runs.search, 'messages', { text: 'When do they hunt?' });
    expect([run.status, run.nodes[0].receipt.unverifiedLinks]).toEqual(['done', []]);
    expect(report).toBe('They hunt at night: https://example.com/owls\n');
    const [{ body }] = askedOf('scout');
    expect(body.messages[1].content[0]).toMatchObject({ type: 'thinking', thinking: 'A search will tell.' });
  });

  test('an open question takes its answer', async () => {
    const { questions } = await get(runs.question);
    expect(questions).toMatchObject([{ text: 'Which colour?', options: [{ label: 'Red' }, { label: 'Blue' }] }]);
    const answered = await steer(runs.question, 'answers', { question: questions[0].id, answer: 'Blue' });
    expect(answered).toMatchObject({ run: { status: 'done' }, report: expect.stringContaining('Blue') });
  });

  test('an open approval is given once, and its call is made once', async () => {
    const { questions } = await get(runs.approval);
    expect(questions).toMatchObject([{ kind: 'approval', text: expect.stringMatching(/^Wire.*B2/s) }]);
    expect(paymentsFor('B2')).toEqual([]);
    const { run } = await steer(runs.approval, 'answers', { question: questions[0].id, answer: 'yes' });
    expect(run.status).toBe('done');
    expect(paymentsFor('B2')).toMatchObject([{ body: { dollars: 20 } }]);
  });

  test('a chat event is not taken again, and a reply in its thread continues its run', async () => {
    const { say, slack } = world;
    await say('message', 'Springs', { ts: '1.2', under: { thread: '1.1' } });
    await say('message', 'Deltas', { under: { thread: '1.1' } });
    await slack.told('On Deltas');
    expect(slack.messages.filter(({ chat }) => chat === 'C1')).toMatchObject([{ text: 'On Deltas', thread: '1.1' }]);
    expect(askedOf('talker').filter(({ prompt }) => prompt === 'Rivers')).toMatchObject([{ turn: 3 }]);
    const sent = [1, 2, 3].map((round) => ({ round, status: 'sent' }));
    await eventually(async () => expect((await get(runs.chat)).deliveries).toMatchObject(sent));
  });

  test('a pending letter is sent, once', async () => {
    await eventually(async () =>
      expect((await get(runs.pendingLetter)).deliveries).toMatchObject([{ status: 'sent' }]),
    );
    expect(world.slack.messages.filter(({ chat }) => chat === 'C7')).toMatchObject([{ text: 'On Lakes' }]);
  });

  test("a feed's last good copy stands in for it", async () => {
    edaha.web({ [FEED]: 503 });
    const { run, report } = await edaha.run('headlines');
    expect(run.status).toBe('partial');
    expect(report).toMatch(/^One, Two\n.*last good copy/s);
  });

  test('a schedule knows its last run, and the next one has only unseen items', async () => {
    edaha.web({ [FEED]: rss(itemsNamed('One', 'Two', 'Three')) });
    expect(await scheduleOf(edaha, 'digest')).toMatchObject([{ lastRun: runs.scheduled.id }]);
    expect(await edaha.get('/agents/digest/report')).toBe('New: One, Two\n');

    // An hour late, so that only a stored occurrence can be due.
    await tick(edaha, '2024-03-02T23:01Z');
    const [{ lastRun }] = await scheduleOf(edaha, 'digest');
    expect((await edaha.wait(lastRun)).report).toBe('New: Three\n');
  });

  test('a cached answer is used', async () => {
    expect((await edaha.run('translator', { prompt: 'Hello' })).report).toBe('Bonjour\n');
    expect(askedOf('translator')).toEqual([]);
  });

  test('a run killed during an each finishes by itself, with each answer on its own item', async () => {
    const { run, report } = await endedUnwatched(killedInEach);
    expect(run.status).toBe('partial');
    expect(report).toMatch(/^Alpha: none\nBeta: Beta is good\nGamma: Gamma is fair\n.*pages/s);
    expect(askedOf('grader').map(grade)).toEqual(['Gamma is fair']);
  });

  test("the answers stay on their items when the child's schema has changed since the kill", async () => {
    const { run, report } = await endedUnwatched(killedBeforeEdit);
    // Only a format that keeps a run's definitions still refuses Alpha.
    const alpha = run.status === 'done' ? 'Alpha is fair' : 'none';
    expect(report).toContain(`Alpha: ${alpha}\nBeta: Beta is good\nGamma: Gamma is fair\n`);
  });

  test('a run killed during a tool with side effects finishes by itself, and does not repeat it', async () => {
    const { run, report } = await endedUnwatched(killedInEffect);
    expect(run.status).toBe('partial');
    expect(report).toContain('outcome unknown');
    expect(paymentsFor('C3')).toEqual([]);
    expect((await get(run, '/nodes/root')).effects).toMatchObject([{ tool: 'Refund', outcome: null }]);
  });
});
