import type { Env } from '../env.ts';
import { GROUP_SIZE } from '../tree/limits.ts';
import { handOver } from './pool.ts';

/** A queue message: ids only, so it may be sent any number of times. */
export interface Group {
  run: string;
  nodes: string[];
}

const BATCH_SIZE = 100;

const chunks = <Item>(items: Item[], size: number): Item[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));

export async function sendSteps(env: Env, run: string, nodes: string[]): Promise<void> {
  const messages = chunks(nodes, GROUP_SIZE).map((group) => ({ body: { run, nodes: group } }));
  await Promise.all(chunks(messages, BATCH_SIZE).map((batch) => env.STEPS.sendBatch(batch)));
}

/** Hands each group to a runner without awaiting its work, as a queue gives no next batch until this one is done. */
export async function consume(batch: MessageBatch<Group>, env: Env): Promise<void> {
  await Promise.all(batch.messages.map((message) => handOver(env, message.body).catch(() => message.retry())));
}
