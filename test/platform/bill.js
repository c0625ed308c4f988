// node test/platform/bill.js [SECONDS]: counts what Cloudflare would bill, with stand-in model calls of that length.
import { setTimeout } from 'node:timers/promises';
import { createClient } from '../../src/client/index.ts';
import { startLocal } from '../../src/local/index.ts';
import { packaged } from '../../src/local/package.ts';
import { startRehearsal } from '../../src/rehearsal/index.ts';
import { meteredWorker } from './metered.js';

const [seconds = '3'] = process.argv.slice(2);
const agents = packaged('agents');
const { folder, remove } = meteredWorker();
const { vars, web, close } = await startRehearsal(agents);
const local = await startLocal({ agents, worker: folder, web, vars: { ...vars, METER_MODEL_SECONDS: seconds } });
const client = createClient({ url: local.url, token: local.token, patience: 5000 });

async function measure(agent) {
  const id = await client.start({ agent });
  const headers = { authorization: `Bearer ${local.token}` };
  const run = await (await fetch(`${local.url}/runs/${id}?wait=60`, { headers })).json();
  await client.report(id);
  // Its last alarm comes after its ending.
  await setTimeout(6000);
  const { counts, most } = await (await fetch(`${local.url}/meter`)).json();
  return { status: run.status, nodes: run.nodeCount, modelCalls: run.usage.calls, runBytes: most.runBytes, ...counts };
}

// The first run also makes the tables that runs share.
await measure('japan-news');
for (const agent of ['japan-news', 'japan-news-plain']) console.log(agent, await measure(agent));
await Promise.all([local.close(), close()]);
remove();
