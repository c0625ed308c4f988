// EDAHA_KEEP_FORMAT=2 writes a state folder with this checkout's code, and keeps it as fixtures/2.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { eventually } from '../../chat/mocks/service.js';
import { tick } from '../../schedules/tick.js';
import { call, httpError, raw, rss, search, turns } from '../../support/index.js';
import { dumpState, FILLER, saveDump } from './dump.js';
import { FEED, itemsNamed, MANUAL, POLICY, startWorld, SURVEY } from './setup.js';

const FORMAT = process.env.EDAHA_KEEP_FORMAT;

const never = new Promise(() => {});
const child = (prompt, description) => call('Agent', { subagent_type: 'leaf', prompt, description, as: prompt });
const gather = call('Return', { template: '{{ north }}, {{ south }}' });
const grade = ({ prompt }) => (prompt.includes('Beta') ? 'Beta is good' : never);
const OWLS = search('owls', [{ title: 'Owls', url: 'https://example.com/owls' }]);

const SCRIPT = {
  leaf: ({ prompt }) => (prompt === 'south' ? httpError(400) : `Saw ${prompt}`),
  lead: turns([child('north', 'The north'), child('south', 'The south')], 'The south is missing'),
  talker: ({ latest }) => (latest === 'Never mind' ? never : `On ${latest}`),
  clerk: turns(call('WebFetch', { url: POLICY }), call('Refund', { order: 'A1', dollars: 80 }), 'Refunded A1'),
  teller: turns(call('WebFetch', { url: POLICY }), call('Refund', { order: 'E5', dollars: 80 }), 'Refunded E5'),
  cashier: ({ prompt }) => call(prompt, { order: prompt === 'Wire' ? 'B2' : 'C3', dollars: 20 }),
  asker: call('AskUserQuestion', {
    questions: [{ question: 'Which colour?', options: [{ label: 'Red' }, { label: 'Blue' }] }],
  }),
  scout: turns(
    [raw({ type: 'thinking', thinking: 'A search will tell.' }), call('WebSearch', { query: 'owls' })],
    'See https://example.com/owls',
  ),
  'edaha:search': [OWLS, 'Owls hoot.'],
  grader: grade,
  marker: grade,
  translator: 'Bonjour',
};
const WEB = { [MANUAL]: FILLER.repeat(10_000), [POLICY]: 404, [FEED]: rss(itemsNamed('One', 'Two')) };

let edaha;
/** Each run as the API last showed it. */
const runs = {};
const pick = (object, ...keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));

/** Waits until the run is as described, and notes it under a name. */
async function keep(key, id, status, holds = () => true) {
  const run = await eventually(async () => {
    const seen = await edaha.get(`/runs/${id}`);
    expect(seen.status === status && holds(seen), `${key}: ${JSON.stringify(seen)}`).toBeTruthy();
    return seen;
  });
  const fields = ['id', 'agent', 'prompt', 'status', 'round', 'nodeCount', 'usage', 'origin', 'createdAt', 'endedAt'];
  const nodes = run.nodes.map((node) => pick(node, 'id', 'parent', 'agent', 'label', 'status', 'summary', 'usage'));
  runs[key] = { ...pick(run, ...fields), nodes };
  return id;
}

const keepNew = async (key, status, agent, options, holds) =>
  keep(key, await edaha.start(agent, options), status, holds);
const latestOf = (agent) => eventually(async () => (await edaha.get(`/runs?agent=${agent}`)).runs[0].id);
const wasAsked = (agent, words) => edaha.model.requestsOf(agent).some(({ latest }) => latest.includes(words));

async function writeEnded() {
  const survey = await edaha.request('POST', '/runs', SURVEY, { 'idempotency-key': 'survey' });
  await keep('survey', (await survey.json()).id, 'done');
  await keepNew('failedChild', 'partial', 'lead', { prompt: 'Look around' });
  await keepNew('atLimit', 'partial', 'lead', { prompt: 'Look closely', limits: { nodes: 2 } });
  await keepNew('search', 'done', 'scout', { prompt: 'Owls' });
  await keepNew('cached', 'done', 'translator', { prompt: 'Hello' });
  await tick(edaha, '2024-03-01T22:00Z');
  await keep('scheduled', await latestOf('digest'), 'done');
}

async function writeRefunds() {
  await keepNew('refund', 'partial', 'clerk', { prompt: `Refund A1 by ${POLICY}` });
  await keepNew('refundBySteps', 'partial', 'refunder', { prompt: 'D4' });
  // The resume takes back the turn that refunded, and the model does not ask again.
  const id = await keepNew('refundBeforeResume', 'partial', 'teller', { prompt: `Refund E5 by ${POLICY}` });
  edaha.script({ teller: 'The policy is still missing' });
  await edaha.post(`/runs/${id}/resume`);
  await keep('refundBeforeResume', id, 'partial');
  edaha.script(SCRIPT);
}

async function writeConversations() {
  const id = await keepNew('conversation', 'partial', 'lead', { prompt: 'Look again' });
  edaha.script({ leaf: 'Saw south', lead: turns(undefined, gather, 'The north is colder') });
  await edaha.post(`/runs/${id}/resume`);
  await keep('conversation', id, 'done');
  await edaha.post(`/runs/${id}/messages`, { text: 'Which is colder?' });
  await keep('conversation', id, 'done');
  edaha.script(SCRIPT);

  const cancelled = await keepNew('cancelledFollowUp', 'done', 'talker', { prompt: 'Tides' });
  await edaha.post(`/runs/${cancelled}/messages`, { text: 'Never mind' });
  await eventually(() => expect(wasAsked('talker', 'Never mind')).toBe(true));
  await edaha.post(`/runs/${cancelled}/cancel`);
  await keep('cancelledFollowUp', cancelled, 'cancelled');
}

async function writeChat({ slack, say }) {
  await say('app_mention', '<@UBOT> talker Rivers', { ts: '1.1' });
  await slack.told('On Rivers');
  const id = await keep('chat', await latestOf('talker'), 'done');
  await say('message', 'Springs', { ts: '1.2', under: { thread: '1.1' } });
  await keep('chat', id, 'done', ({ deliveries }) => deliveries[1]?.status === 'sent');
  slack.plan([429, { ok: false, error: 'ratelimited' }, { 'retry-after': '120' }]);
  const request = { prompt: 'Lakes', deliver: [{ slack: 'C7' }] };
  await keepNew('pendingLetter', 'done', 'talker', request, ({ deliveries }) => deliveries[0]?.error);
}

async function writeUnfinished({ bank }) {
  await keepNew('question', 'waiting', 'asker', { prompt: 'Paint it' });
  await keepNew('approval', 'waiting', 'cashier', { prompt: 'Wire' });
  const items = [{ title: 'Alpha' }, { title: 'Beta', pages: 2 }, { title: 'Gamma', pages: 3 }];
  for (const [key, agent, grader] of [
    ['killedInEach', 'grading', 'grader'],
    ['killedBeforeEdit', 'marking', 'marker'],
  ]) {
    const isMidway = ({ nodes }) => nodes[1]?.status === 'done' && wasAsked(grader, 'Gamma');
    await keepNew(key, 'running', agent, { input: { items } }, isMidway);
  }
  bank.hold(never);
  await keepNew(
    'killedInEffect',
    'running',
    'cashier',
    { prompt: 'Refund' },
    () => bank.requests.at(-1).body.order === 'C3',
  );
}

test.runIf(FORMAT)('a state folder is written and kept', async () => {
  const folder = join(import.meta.dirname, 'fixtures', FORMAT);
  expect(existsSync(folder), `${folder} exists, and a released format is never written again`).toBe(false);
  const world = await startWorld({ script: SCRIPT, web: WEB });
  onTestFinished(() => world.close());
  ({ edaha } = world);
  await writeEnded();
  await writeRefunds();
  await writeConversations();
  await writeChat(world);
  await writeUnfinished(world);
  // This kills workerd, so whatever is in flight stays as a crash leaves it.
  await edaha.local().close();
  saveDump(folder, { ...dumpState(world.state), 'runs.json': `${JSON.stringify(runs, null, 2)}\n` }, Date.now());
});
