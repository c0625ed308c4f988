import { afterAll, afterEach } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';
import { startDiscord } from './mocks/discord.js';
import { startLine } from './mocks/line.js';
import { eventually } from './mocks/service.js';
import { startSlack } from './mocks/slack.js';
import { startTelegram } from './mocks/telegram.js';
import { startWebhook } from './mocks/webhook.js';

export const SITE = 'https://edaha.example';

export const longReport = (paragraphs) =>
  Array.from({ length: paragraphs }, (_, at) => `Finding ${at}. ${'Heat pumps move heat. '.repeat(20)}`).join('\n\n');

const AGENTS = {
  writer: { tools: [], deliver: [{ slack: 'C7' }] },
  asker: { tools: 'AskUserQuestion' },
  careful: { tools: 'WebFetch', approve: 'WebFetch' },
  desk: { tools: 'Agent(clerk)' },
  clerk: { tools: [], handoff: true },
  topical: { tools: [], input: { topic: { type: 'string' }, depth: { type: 'integer', default: 1 } } },
  closed: { tools: [] },
};

const COLOURS = { question: 'Which colour?', options: [{ label: 'Red' }, { label: 'Blue' }] };

const SCRIPT = {
  writer: ({ latest, turn }) => `Turn ${turn} on ${latest}`,
  topical: ({ prompt }) => `Given ${prompt}`,
  asker: (request) =>
    request.turn === 1
      ? call('AskUserQuestion', { questions: [COLOURS] })
      : `Painted ${request.results[0].text.split('\n').at(-1)}`,
  careful: (request) =>
    request.turn === 1
      ? call('WebFetch', { url: 'https://example.com/page' })
      : `The call was ${request.results[0].isError ? 'denied' : 'made'}`,
  desk: turns(call('Agent', { subagent_type: 'clerk', prompt: 'Help them' })),
};

/** One edaha for a test file, with a mock of each service. */
export async function useChat(vars) {
  const services = {
    slack: await startSlack(),
    discord: await startDiscord(),
    line: await startLine(),
    telegram: await startTelegram(),
    webhook: await startWebhook(),
  };
  const all = Object.values(services);
  const open = { EDAHA_CHAT_AGENTS: 'writer, asker, careful, desk, topical', EDAHA_CHAT_RUNS_PER_HOUR: '1000' };
  const edaha = useEdaha({
    agents: AGENTS,
    script: SCRIPT,
    web: { 'https://example.com/page': 'A page' },
    vars: Object.assign({ EDAHA_URL: SITE, EDAHA_TOKEN: 'test-token' }, open, ...all.map((one) => one.vars), vars),
  });
  const runs = async (query = '') => (await edaha.get(`/runs?limit=200${query}`)).runs;

  afterEach(async () => {
    for (const { id } of await runs('&active=true')) await edaha.post(`/runs/${id}/cancel`);
    await eventually(async () => {
      if ((await runs('&active=true')).length) throw new Error('A run is still going, or still sending.');
    });
    for (const service of all) service.reset();
  });
  afterAll(() => all.forEach((service) => service.close()));

  return {
    ...services,
    edaha,
    runs,
    /** Posts what a mock made, with no token. */
    hook: ({ path, body, headers }) => fetch(edaha.local().url + path, { method: 'POST', body, headers }),
    open: (link) => fetch(link.replace(SITE, edaha.local().url)),
    /** The run, once it has nothing left to send. */
    delivered: (id) =>
      eventually(async () => {
        const run = await edaha.get(`/runs/${id}`);
        if (run.endedAt === null || run.deliveries.some(({ status }) => status === 'pending')) {
          throw new Error(`Not yet: ${JSON.stringify(run.deliveries)}`);
        }
        return run;
      }),
  };
}

export const linkIn = (text) => /https:\/\/edaha\.example\/shared\/[\w/]+/.exec(text)[0];
