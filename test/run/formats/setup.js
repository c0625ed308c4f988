// What is the same when a state folder is written and when it is opened: the agents, and the services around them.
import { join } from 'node:path';
import { startService } from '../../chat/mocks/service.js';
import { startSlack } from '../../chat/mocks/slack.js';
import { startEdaha } from '../../support/index.js';

const SITE = 'https://edaha.example';
export const FEED = 'https://example.com/feed';
export const POLICY = 'https://example.com/policy';
export const MANUAL = 'https://example.com/manual';
export const NOTES = 'Notes, 日本語で\n';
/** The request for the finished run, which is sent with the key `survey`. */
export const SURVEY = { agent: 'survey', input: { towns: ['Oslo', 'Kyoto'] }, files: { 'in/notes.txt': NOTES } };

const TOOLS = `
import { defineTool } from 'edaha';
import * as z from 'zod';

const payment = (name: string, approval: boolean) => defineTool({
  name,
  approval,
  description: 'Sends money',
  input: z.object({ order: z.string(), dollars: z.number() }),
  async run(args, { env, signal }) {
    return (await fetch(env.BANK, { method: 'POST', body: JSON.stringify(args), signal })).json();
  },
});
export default [payment('Refund', false), payment('Wire', true)];`;

const grading = (child) => ({
  input: { items: { type: 'array' } },
  steps: [{ Agent: { subagent_type: child, each: 'input.items', as: 'rows' } }],
  body: '{% for row in rows %}{{ row.title }}: {{ row.answer | default: "none" }}\n{% endfor %}',
});
const grader = { tools: [], input: { title: { type: 'string' }, pages: { type: 'integer' } } };

const AGENTS = {
  'tools.ts': TOOLS,
  survey: {
    input: { towns: { type: 'array' } },
    steps: [
      { WebFetch: { url: MANUAL, as: 'manual' } },
      { Agent: { subagent_type: 'leaf', each: 'input.towns', prompt: '{{ item }}', as: 'towns' } },
      { Write: { file_path: 'out/manual.txt', value: 'manual' } },
      { Write: { file_path: 'in/notes.txt', content: 'Surveyed\n', append: true } },
    ],
    body: '{{ towns | map: "answer" | join: ", " }}; {{ manual | size }} characters',
  },
  leaf: { tools: [] },
  lead: { tools: 'Agent(leaf)' },
  talker: { tools: [] },
  clerk: { tools: 'WebFetch, Refund' },
  refunder: {
    steps: [
      { WebFetch: { url: POLICY }, optional: true },
      { Refund: { order: '{{ prompt }}', dollars: 5, as: 'paid' } },
    ],
    body: 'Paid as {{ paid.receipt }}',
  },
  teller: { tools: 'WebFetch, Refund' },
  cashier: { tools: 'Refund, Wire' },
  asker: { tools: 'AskUserQuestion' },
  scout: { tools: 'WebSearch' },
  grading: grading('grader'),
  grader,
  marking: grading('marker'),
  marker: grader,
  digest: {
    schedule: { cron: '0 7 * * *', timezone: 'Asia/Tokyo' },
    steps: [{ WebFetch: { url: FEED, as: 'items' } }, { Select: { from: 'items', unseen: true, as: 'fresh' } }],
    body: 'New: {{ fresh | map: "title" | join: ", " }}',
  },
  headlines: { steps: [{ WebFetch: { url: FEED, as: 'items' } }], body: '{{ items | map: "title" | join: ", " }}' },
  translator: { tools: [], cache: '7d' },
};

export const itemsNamed = (...titles) => titles.map((title) => ({ title, link: `https://example.com/${title}` }));

/** An edaha with an empty state, a Slack, and a bank that numbers its payments. */
export async function startWorld({ script, web }) {
  const slack = await startSlack();
  const bank = await startService(() => [200, { receipt: `R-${bank.requests.length}` }]);
  const vars = { ...slack.vars, BANK: bank.url, EDAHA_CHAT_AGENTS: 'talker', EDAHA_TOKEN: 'test-token' };
  const edaha = await startEdaha({ agents: AGENTS, script, web, vars });
  return {
    edaha,
    slack,
    bank,
    state: join(edaha.folder, '../state'),
    /** Says something in Slack. It comes by the site's name, as the origin is stored and a port would differ. */
    async say(type, text, options) {
      const { path, ...request } = slack.event(type, text, options);
      await (await edaha.local().miniflare.dispatchFetch(SITE + path, { method: 'POST', ...request })).text();
    },
    async close() {
      slack.close();
      bank.close();
      await edaha.close();
    },
  };
}
