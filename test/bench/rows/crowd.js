import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { median, quantile } from 'simple-statistics';
import { Webhook } from 'standardwebhooks';
import { edahaServer } from '../edaha.js';
import { BENCH_AGENTS, NEWS_AGENTS, stepsJob, treeJob } from '../jobs.js';
import { metered, timed, under, warmUp } from '../measure.js';

const RUNS = 100;
const SENDER = 'bench';
const SECRET = `whsec_${randomBytes(24).toString('base64')}`;

const webhookSettings = (meter, agent) => ({
  WEBHOOK_SIGNING_SECRET: SECRET,
  WEBHOOK_ALLOW: SENDER,
  WEBHOOK_REPLY: `${meter.url}/deliveries`,
  WEBHOOK_REPLY_SECRET: SECRET,
  EDAHA_CHAT_AGENTS: agent,
  EDAHA_CHAT_RUNS_PER_HOUR: String(RUNS * 2),
});

const byPost = (server, request) => server.start(request);

async function byWebhook(server, { agent, prompt: text, input }) {
  const body = JSON.stringify({ from: SENDER, agent, text, input });
  const id = randomUUID();
  const now = new Date();
  const headers = {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Webhook(SECRET).sign(id, now, body),
  };
  const response = await fetch(`${server.url}/hooks/generic`, { method: 'POST', headers, body });
  const reply = await response.text();
  assert.equal(response.status, 202, `The webhook got ${response.status}: ${reply}`);
  return JSON.parse(reply).id;
}

/** Sends every request in the same instant, and times each acknowledgement and the whole. */
async function burst(server, send, jobs) {
  const follow = async ({ request }) => {
    const { value: id, seconds } = await timed(() => send(server, request));
    return { milliseconds: seconds * 1000, report: await server.reportOf(id) };
  };
  const { value: runs, seconds } = await timed(() => Promise.all(jobs.map(follow)));
  for (const [at, { check }] of jobs.entries()) check(runs[at].report);
  const waits = runs.map(({ milliseconds }) => milliseconds);
  return { seconds, medianMs: median(waits), p99Ms: quantile(waits, 0.99) };
}

async function measureBurst(bench, { name, agents, job, send }) {
  const { meter } = bench;
  const jobs = Array.from({ length: RUNS }, () => job(meter));
  const [{ request, leaves }] = jobs;
  const server = await edahaServer(agents, { vars: webhookSettings(meter, request.agent) })(bench);
  try {
    await warmUp(meter, { run: async (first) => server.reportOf(await send(server, first)) }, job(meter));
    const figures = await server.observe(() => metered(meter, leaves * RUNS, () => burst(server, send, jobs)));
    bench.record({ name, ...figures, note: `all right; median acknowledgement ${Math.round(figures.medianMs)} ms` });
    return under(500, 'ms', `acknowledgement at the 99th percentile, ${name}`, figures.p99Ms);
  } finally {
    await server.close();
  }
}

export const crowd = {
  title: '100 reference runs at once',
  run: async (bench) => [
    await measureBurst(bench, { name: 'steps by POST', agents: NEWS_AGENTS, job: stepsJob, send: byPost }),
    await measureBurst(bench, { name: 'steps by webhook', agents: NEWS_AGENTS, job: stepsJob, send: byWebhook }),
    await measureBurst(bench, { name: 'model-driven by POST', agents: BENCH_AGENTS, job: treeJob, send: byPost }),
  ],
};
