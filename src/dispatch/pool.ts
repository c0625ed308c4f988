// Finding a free runner. One that is awake takes work sooner than one that must be woken or made.
import type { Env } from '../env.ts';
import type { Group } from './queue.ts';

const POOL_SIZE = 256;
const POOL_TRIES = 3;

/** Runners that finished in this isolate, latest last. Only a hint: another consumer may have taken them since. */
const free: string[] = [];
let turn: number | undefined;

export function noteFree(runner: DurableObjectId): void {
  if (free.push(runner.toString()) > POOL_SIZE) free.shift();
}

/** Going round the pool in turn finds a free runner sooner than chance does. */
function nextRunner({ RUNNER }: Env): DurableObjectId {
  const known = free.pop();
  if (known) return RUNNER.idFromString(known);
  turn = ((turn ?? Math.floor(Math.random() * POOL_SIZE)) + 1) % POOL_SIZE;
  return RUNNER.idFromName(`runner-${turn}`);
}

export async function handOver(env: Env, group: Group): Promise<void> {
  for (let tries = 0; tries < POOL_TRIES; tries++) if (await env.RUNNER.get(nextRunner(env)).take(group)) return;
  await env.RUNNER.get(env.RUNNER.newUniqueId()).take(group);
}
