import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';
import { hashOf } from '../hash.ts';
import type { JsonObject } from '../json.ts';
import type { Limits } from '../library/definition.ts';
import { childFor, runnable } from '../step/child.ts';
import { DEFAULT_LIMITS } from '../tree/limits.ts';
import { fillInput } from '../values/fields.ts';
import { headOf } from '../values/preview.ts';
import { deployed } from './deployed.ts';
import { pack } from './packing.ts';
import { runNamed } from './run.ts';

export interface RunRequest {
  /** `main` when omitted. */
  agent?: string | undefined;
  prompt?: string | undefined;
  input?: JsonObject | undefined;
  limits?: Partial<Limits> | undefined;
}

export const RUN_ID = /^[0-9a-f]{16}$/;

/** Starts a run and gives its id. Requests with the same key are one run. */
export async function startRun(env: Env, request: RunRequest, key: string = crypto.randomUUID()): Promise<string> {
  const { agent: name = 'main', prompt = '', input = {} } = request;
  const agent = runnable(deployed(env).library, name);
  const task = { prompt, input: fillInput(agent.input, input) };
  if (name === 'main' && !prompt.trim()) throw new Fault('Name an agent, or give a prompt for `main` to act on.');
  const limits = { ...DEFAULT_LIMITS, ...agent.limits, ...request.limits };
  // The main conversation and a skill run from it stand above the agents.
  const depth = deployed(env).library.agents.has(name) ? 1 : 0;
  const id = hashOf(key);
  await runNamed(env, id).start({
    id,
    prompt: headOf(prompt, 200),
    fingerprint: hashOf(JSON.stringify(request)),
    options: { rehearsal: Boolean(env.EDAHA_REHEARSAL) },
    limits,
    depth,
    root: childFor(deployed(env), agent, task, { isRoot: true, atDeepest: depth >= limits.depth }),
    task: await pack(env.BUCKET, id, JSON.stringify(task)),
  });
  return id;
}
