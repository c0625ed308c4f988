import type { Env } from '../env.ts';
import type { Library } from '../library/definition.ts';
import { readFolder } from '../library/folder.ts';
import { loadLibrary } from '../library/load.ts';
import { type Models, modelsWith } from '../library/models.ts';
import { checkedTools, type UserTool } from '../tools/define.ts';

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
