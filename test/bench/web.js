// The web page on a large run: node test/bench/web.js [NODES] [PAIRS] [MODEL_MS], after `npm run build`.
// The model is a stand-in that answers after MODEL_MS. The browser shares the machine with the server.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '../../src/client/index.ts';
import { startLocal } from '../../src/local/index.ts';
import { fan, numbers } from '../run/fan.js';
import { writeAgents } from '../support/agents.js';
import { startModel } from '../support/model.js';
import { launchChromium } from '../web/chromium.js';

const [nodes = 5000, pairs = 3, modelMs = 200] = process.argv.slice(2).map(Number);

const agents = writeAgents(mkdtempSync(join(tmpdir(), 'edaha-bench-')), { fan: fan('leaf'), leaf: { tools: [] } });
const model = await startModel({ script: () => sleep(modelMs, 'Done.') });
const local = await startLocal({ agents, vars: { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: 'bench' } });
const client = createClient(local);
const browser = await launchChromium();
const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
const listed = (values) => values.map(Math.round).join(', ');

async function start() {
  // Forgets the requests of the run before.
  model.script(() => sleep(modelMs, 'Done.'));
  const id = await client.start({ agent: 'fan', input: numbers(nodes - 1), limits: { nodes, budget: 1000 } });
  while ((await client.run(id, { nodes: false })).nodeCount < nodes) await sleep(100);
  return id;
}

async function lengthOf(id) {
  let run;
  do run = await client.run(id, { wait: 60, nodes: false });
  while (run.endedAt === null);
  if (run.status !== 'done') throw new Error(`The run ended ${run.status}: ${run.reason}`);
  return run.endedAt - run.createdAt;
}

/** In a new tab: milliseconds from the start of navigation to the frame after the one that draws the tree. */
async function open(id) {
  const page = await context.newPage();
  await page.addInitScript(() => {
    window.drawn = new Promise((resolve) => {
      const tell = () => resolve(performance.now());
      const look = () => requestAnimationFrame(document.querySelector('[role=treeitem]') ? tell : look);
      look();
    });
  });
  await page.goto(`${local.url}/#/runs/${id}`);
  return { page, ms: await page.evaluate(() => window.drawn) };
}

/** Scrolls at 3,000 pixels a second, and gives the time between frames. */
const scroll = (page, duration) =>
  page.evaluate(async (duration) => {
    const tree = document.querySelector('[role=tree]');
    const times = [await new Promise(requestAnimationFrame)];
    while (times.at(-1) - times[0] < duration) {
      tree.scrollTop = (times.at(-1) - times[0]) * 3;
      times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, at) => time - times[at]);
  }, duration);

/** Processor time of the page's main thread, which a busy machine changes little. */
async function meterOf(page) {
  const session = await context.newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  return async () => {
    const { metrics } = await session.send('Performance.getMetrics');
    return metrics.find(({ name }) => name === 'TaskDuration').value * 1000;
  };
}

try {
  const signIn = await context.newPage();
  await signIn.goto(await client.signInLink());
  await signIn.getByText('No runs yet').waitFor();
  await signIn.close();

  // This run also warms the server.
  const first = await start();
  const live = await open(first);
  const meter = await meterOf(live.page);
  const frames = await scroll(live.page, 5000);
  const busy = await meter();
  const during = (await client.run(first, { nodes: false })).endedAt === null ? 'while it ran' : 'PAST ITS END';
  await live.page.close();
  await lengthOf(first);
  const opens = [];
  while (opens.length < 5) {
    const { page, ms } = await open(first);
    opens.push(ms);
    await page.close();
  }
  console.log(`Opening ${nodes} nodes, ms: running ${Math.round(live.ms)}; ended ${listed(opens)}`);
  const spread = listed([0.5, 0.95, 1].map((share) => quantile(frames, share)));
  console.log(
    `Scrolling ${during}: ${Math.round(frames.length / 5)} frames a second; median, p95, worst ms: ${spread}`,
  );

  console.log(`The page's thread worked ${(busy / frames.length).toFixed(1)} ms a frame`);

  const lengths = { alone: [], watched: [] };
  for (let pair = 0; pair < pairs; pair++) {
    for (const kind of pair % 2 ? ['watched', 'alone'] : ['alone', 'watched']) {
      const id = await start();
      const watcher = kind === 'watched' ? await open(id) : undefined;
      lengths[kind].push(await lengthOf(id));
      await watcher?.page.close();
    }
  }
  const slowing = quantile(lengths.watched, 0.5) / quantile(lengths.alone, 0.5) - 1;
  console.log(`The run, ms: alone ${listed(lengths.alone)}; watched ${listed(lengths.watched)}`);
  console.log(`Watching changes the median by ${(slowing * 100).toFixed(1)}%`);
} finally {
  await Promise.all([browser.close(), local.close(), model.close()]);
  rmSync(agents, { recursive: true });
}
