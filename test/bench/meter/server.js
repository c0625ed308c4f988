// The metered Messages API and the feeds. It has a process of its own, so that its work delays no stopwatch.
import { json } from 'node:stream/consumers';
import { modelFor, MODELS } from '../../../src/library/models.ts';
import { usageOf } from '../../../src/model/cost.ts';
import { readRequest } from '../../../src/rehearsal/request.ts';
import { listen, replyOf, tokensIn } from '../../../src/rehearsal/wire.ts';
import { agentRecogniser } from '../../support/agents.js';
import { BENCH_AGENTS, NEWS_AGENTS } from '../jobs.js';
import { serve } from '../remote.js';
import { xmlOf } from './feeds.js';
import { FIRST_TOKEN_MS, sendPaced, tokensWritten, writingMs } from './pace.js';
import { LEAVES, PARTS } from './parts.js';

const recognisers = [BENCH_AGENTS, NEWS_AGENTS].map(agentRecogniser);

let tally;
let isInstant;
/** Keeps one leaf waiting: `{leaf, reached, released}`. */
let hold;

function partIn(request) {
  const agent = recognisers.map((recognise) => recognise(request)).find((name) => name in PARTS);
  if (!agent) throw new Error(`No agent has this prompt: ${request.system.slice(0, 200)}`);
  const failed = request.results.find(({ isError }) => isError);
  if (failed) throw new Error(`${agent}'s call of ${failed.name} failed: ${failed.text.slice(0, 400)}`);
  return { agent, content: PARTS[agent](request) };
}

async function answer(body, response) {
  const arrival = performance.now();
  const { agent, content } = partIn(readRequest(body));
  const usage = {
    input_tokens: tokensIn([body.system, body.tools, body.output_config, body.messages]),
    output_tokens: tokensWritten(content),
  };
  tally.calls += 1;
  tally.leaves += Number(agent in LEAVES);
  tally.inputTokens += usage.input_tokens;
  tally.outputTokens += usage.output_tokens;
  tally.usd += usageOf(modelFor(MODELS, body.model), usage, '5m').usd;
  if (tally.leaves === hold?.leaf) {
    hold.reached.resolve();
    await hold.released.promise;
  }

  const from = arrival + (isInstant ? 0 : FIRST_TOKEN_MS);
  // Typing a thousand calls would hide the runtime's own time, which is what the flat job is for.
  const to = from + (isInstant || agent === 'flat' ? 0 : writingMs(usage.output_tokens));
  await sendPaced(response, replyOf(body.model, content, usage), { stream: body.stream, from, to });
}

const { url } = await listen(async (incoming, response) => {
  const [, edition, feed] = /^\/feeds\/(\d+)\/(\w+)\.xml$/.exec(incoming.url) ?? [];
  if (feed) return void response.writeHead(200, { 'content-type': 'application/rss+xml' }).end(xmlOf(feed, edition));
  if (incoming.url === '/deliveries') return void response.end();
  if (incoming.url.split('?')[0] !== '/v1/messages') return void response.writeHead(404).end();
  await answer(await json(incoming), response).catch((error) => {
    tally.problem ??= error.stack;
    throw error;
  });
});

serve({
  url: () => url,
  /** Starts a new tally. An instant model is for warming up. */
  reset({ instant = false } = {}) {
    tally = { calls: 0, leaves: 0, inputTokens: 0, outputTokens: 0, usd: 0 };
    isInstant = instant;
    hold = undefined;
  },
  tally: () => tally,
  /** Settles when that many leaves have asked. The last of them gets no reply until `release`. */
  holdAt(leaf) {
    hold = { leaf, reached: Promise.withResolvers(), released: Promise.withResolvers() };
    return hold.reached.promise;
  },
  release: () => hold.released.resolve(),
});
