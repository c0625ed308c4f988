import { isDeepStrictEqual } from 'node:util';
import type { Sources } from './modules.ts';
import type { Role, Setup } from './protocol.ts';

export type Loaded = Setup & { sources: Sources };

/** What takes a restart. Edited agent files do not. */
export type Change = 'none' | 'code' | 'port' | 'settings' | 'folder';

/** The largest difference between what a server has loaded and what a guest needs. */
export function changeFor(role: Role, wanted: Loaded, loaded: Loaded, besideDev: boolean): Change {
  if (wanted.agents !== loaded.agents) return 'folder';
  // `dev` lends its settings to a command from another terminal; a server that a run left behind does not.
  const vars = besideDev ? { ...loaded.vars, ...wanted.vars } : wanted.vars;
  // Only `dev` has callers that do not learn the token from the host.
  const token = (role === 'dev' && wanted.vars.EDAHA_TOKEN) || loaded.vars.EDAHA_TOKEN;
  if (!isDeepStrictEqual({ ...vars, EDAHA_TOKEN: token }, loaded.vars)) return 'settings';
  if (wanted.port && wanted.port !== loaded.port) return 'port';
  return isDeepStrictEqual(wanted.sources.code, loaded.sources.code) ? 'none' : 'code';
}

export const describeLoaded = (change: Change, loaded: Loaded) =>
  change === 'folder' ? `the agents in ${loaded.agents}` : change === 'port' ? `port ${loaded.port}` : 'other settings';
