import type { Client } from '../client/index.ts';
import type { JsonObject } from '../json.ts';
import type { Agent } from '../library/definition.ts';
import { hasEnded } from '../tree/views.ts';

/** Asks a built-in agent, as a run of its own, so that the engine's budget and retries hold. */
export async function consult(client: Client, { name }: Agent, input: JsonObject, budget: number, key?: string) {
  const id = await client.start({ agent: name, input, limits: { budget } }, key);
  let run = await client.run(id, { nodes: false });
  while (!hasEnded(run.status)) run = await client.run(id, { wait: 50, nodes: false });
  const { answer } = await client.node(id, 'root');
  return { usd: run.usage.usd, answer, reason: run.reason };
}
