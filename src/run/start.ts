import { postFor } from '../delivery/post.ts';
import type { Env } from '../env.ts';
import { Fault, isFault } from '../errors.ts';
import { hashOf } from '../hash.ts';
import { MAIN } from '../library/built-in.ts';
import { childFor, runnable } from '../step/child.ts';
import { DEFAULT_LIMITS } from '../tree/limits.ts';
import type { Origin } from '../tree/views.ts';
import { fillInput } from '../values/fields.ts';
import { headOf } from '../values/preview.ts';
import { stage } from '../workspace/blobs.ts';
import { draftsOf } from '../workspace/uploads.ts';
import { deployedFor, keepDefinitions } from './deployed.ts';
import { pack } from './packing.ts';
import type { NewRun } from './request.ts';
import { runNamed } from './run.ts';
import { tellOfFiles } from './supplied.ts';

type RunRequest = NewRun & { origin?: Origin };

export const runIdOf = (key: string): string => hashOf(key);

/** Starts a run and gives its id. Requests with the same key are one run. */
export async function startRun(env: Env, request: RunRequest, key: string = crypto.randomUUID()): Promise<string> {
  const { agent: name = MAIN, prompt = '', input = {}, fold = [], timezone = 'UTC', unattended = false } = request;
  const world = deployedFor(env, name, fold);
  const agent = runnable(world.library, name);
  const files = draftsOf(request.files ?? {});
  const given = { prompt, input: fillInput(agent.input, input) };
  if (name === MAIN && !prompt.trim()) throw new Fault('Name an agent, or give a prompt for `main` to act on.');
  const limits = { ...DEFAULT_LIMITS, ...agent.limits, ...request.limits };
  // The main conversation and a skill run from it stand above the agents.
  const depth = world.library.agents.has(name) ? 1 : 0;
  const told = tellOfFiles(world.library, agent, files, given, depth < limits.depth);
  const task = { prompt, input: { ...given.input, ...told } };
  const id = runIdOf(key);
  const start = {
    id,
    prompt: headOf(prompt, 200),
    fingerprint: hashOf(JSON.stringify(request)),
    options: {
      fold,
      rehearsal: Boolean(env.EDAHA_REHEARSAL),
      trial: request.trial ?? false,
      timezone,
      unattended,
      definitions: await keepDefinitions(env),
    },
    post: postFor(env, agent, request.deliver, request.origin),
    limits,
    depth,
    root: childFor(world, agent, task, { isRoot: true, atDeepest: depth >= limits.depth, timezone }),
    task: await pack(env.BUCKET, id, JSON.stringify(task)),
  };
  const staged = await stage(env.BUCKET, id, files);
  try {
    if (!(await runNamed(env, id).start(start, staged.changes))) await staged.discard();
  } catch (error) {
    // After any other error the run may have started, and need its files.
    if (isFault(error)) await staged.discard();
    throw error;
  }
  return id;
}
