import type { Env } from '../env.ts';
import type { Library } from '../library/definition.ts';
import { readFolder } from '../library/folder.ts';
import { loadLibrary } from '../library/load.ts';
import { type Models, modelsWith } from '../library/models.ts';

export interface Deployed {
  library: Library;
  models: Models;
}

let loaded: Deployed | undefined;

/** The agents and models that this Worker was deployed with, read once an isolate. */
export function deployed(env: Env): Deployed {
  if (loaded) return loaded;
  const models = modelsWith(env.EDAHA_MODELS);
  return (loaded = { models, library: loadLibrary(readFolder('/bundle'), { models }) });
}
