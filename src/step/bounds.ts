// What a node's ancestors forbid it, so that to delegate is no way round a restriction.
import type { Agent } from '../library/definition.ts';

export interface Bounds {
  approve: string[];
  readOnly: boolean;
}

/** The bounds of this agent and of all below it. Most have none. */
export function boundsOf({ approve, permissionMode }: Agent, above?: Bounds): Bounds | undefined {
  const readOnly = permissionMode === 'plan' || (above?.readOnly ?? false);
  const asking = [...new Set([...(above?.approve ?? []), ...approve])];
  return readOnly || asking.length ? { approve: asking, readOnly } : undefined;
}
