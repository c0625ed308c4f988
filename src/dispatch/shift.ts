// A runner's work on one group: claim, run, renew, settle.
import { RpcTarget } from 'cloudflare:workers';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Env } from '../env.ts';
import { messageOf } from '../errors.ts';
import { runNamed } from '../run/run.ts';
import type { Step } from '../step/invocation.ts';
import type { Job } from '../tree/job.ts';
import { CLAIM_MS, HEARTBEAT_MS } from '../tree/limits.ts';
import type { Settlement } from '../tree/messages.ts';
import { persist } from './persist.ts';
import type { Group } from './queue.ts';

const CONNECTIONS = 6;

/** What a step may ask of its runner. */
export class Host extends RpcTarget {
  readonly #stopped: Promise<void>;
  readonly #connections: LimitFunction;

  constructor(stopped: Promise<void>, connections: LimitFunction) {
    super();
    this.#stopped = stopped;
    this.#connections = connections;
  }

  /** Resolves when the step must stop, or has. */
  stopped(): Promise<void> {
    return this.#stopped;
  }

  /** Runs `request` once one of the connections that may await headers is free. */
  inTurn(request: () => Promise<void>): Promise<void> {
    return this.#connections(() => request());
  }
}

/** Steps that end together are settled in one call, and so in one commit. */
function settler(env: Env, run: string): (settlement: Settlement) => Promise<void> {
  let batch: Settlement[] = [];
  let last = Promise.resolve();
  return (settlement) => {
    if (batch.push(settlement) > 1) return last;
    const send = () => {
      const settlements = batch;
      batch = [];
      return persist(() => runNamed(env, run).settle(settlements));
    };
    return (last = last.then(send, send));
  };
}

/** Stops the steps that the run no longer wants, and all of them once it has failed to answer for a claim's length. */
function heartbeat(env: Env, run: string, running: Map<Job, () => void>) {
  let failures = 0;
  const beat = async () => {
    const jobs = [...running.keys()];
    const claims = jobs.map(({ node, claim }) => ({ node, claim }));
    const unwanted = await runNamed(env, run).renew(claims);
    failures = 0;
    for (const job of jobs) if (unwanted.includes(job.node)) running.get(job)?.();
  };
  // An answer that is only slow stops nothing: the replies in flight are paid for, and may still be wanted.
  const fail = (error: unknown) => {
    console.error(`A heartbeat failed: ${messageOf(error)}`);
    if (++failures >= CLAIM_MS / HEARTBEAT_MS) for (const stop of running.values()) stop();
  };
  return setInterval(() => void beat().catch(fail), HEARTBEAT_MS);
}

/** A step that throws is left alone: its claim runs out, and the run counts it as lost. */
export async function runGroup(env: Env, step: Service<Step>, { run, nodes }: Group): Promise<void> {
  const jobs = await runNamed(env, run).claim(nodes);
  const running = new Map<Job, () => void>();
  const connections = pLimit(CONNECTIONS);
  const settle = settler(env, run);
  const beating = heartbeat(env, run, running);
  const runStep = async (job: Job) => {
    const { promise: stopped, resolve: stop } = Promise.withResolvers<void>();
    running.set(job, stop);
    try {
      const settlement = await step.run(job, new Host(stopped, connections));
      if (settlement) await settle(settlement);
    } catch (error) {
      console.error(error);
    } finally {
      running.delete(job);
      stop();
    }
  };
  await Promise.all(jobs.map(runStep));
  clearInterval(beating);
}
