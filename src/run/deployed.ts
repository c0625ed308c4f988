import type { Env } from '../env.ts';
import { hashOf } from '../hash.ts';
import type { Library } from '../library/definition.ts';
import { folded } from '../library/fold.ts';
import { readFolder } from '../library/folder.ts';
import { loadLibrary } from '../library/load.ts';
import { type Models, modelsWith } from '../library/models.ts';
import { checkedTools } from '../tools/define.ts';
import type { UserTool } from '../tools/user-tool.ts';

export interface Deployed {
  library: Library;
  models: Models;
  userTools: Map<string, UserTool>;
}

let loaded: Deployed | undefined;
let userTools: Deployed['userTools'] = new Map();

/** Durable Objects and entrypoints take no arguments, so the Worker's entry leaves its tools here. */
export function supplyTools(tools: UserTool[]): void {
  userTools = checkedTools(tools);
}

/** The agents, models and tools that this Worker was deployed with, read once an isolate. */
export function deployed(env: Env): Deployed {
  if (loaded) return loaded;
  const models = modelsWith(env.EDAHA_MODELS);
  const library = loadLibrary(readFolder('/bundle'), { models, customTools: [...userTools.keys()] });
  return (loaded = { models, library, userTools });
}

const FOLDINGS_KEPT = 100;
const foldings = new Map<string, Deployed>();

/** The same as one run sees them: with its folded agents inside their callers. */
export function deployedFor(env: Env, root: string, fold: string[] = []): Deployed {
  const world = deployed(env);
  const key = JSON.stringify([root, fold]);
  if (!foldings.has(key)) {
    if (foldings.size >= FOLDINGS_KEPT) foldings.clear();
    foldings.set(key, { ...world, library: folded(world.library, root, fold).library });
  }
  return foldings.get(key)!;
}

let digest: string | undefined;

/** Gives the digest of today's agent files. */
export async function keepDefinitions(_env: Env): Promise<string> {
  return (digest ??= hashOf(JSON.stringify([...readFolder('/bundle')])));
}

/** The definitions that a run's steps work from. */
export async function definitionsFor(
  env: Env,
  { root, fold }: { root: string; fold: string[]; definitions?: string | undefined },
): Promise<Deployed> {
  return deployedFor(env, root, fold);
}
