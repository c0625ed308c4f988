// What a node's ancestors forbid it, so that to delegate is no way round a restriction.
import type { Agent } from '../library/definition.ts';
import { isAmong, without, WRITING_TOOLS } from '../library/grants.ts';
import type { Deployed } from '../run/deployed.ts';
import type { ServedTool } from '../tools/mcp/listing.ts';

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

/** The agent with what its servers listed in place of what it asked of them, and within its bounds. */
export function equipped({ userTools }: Deployed, agent: Agent, served: ServedTool[], bounds?: Bounds): Agent {
  const { asked = [], others = [] } = Object.groupBy(agent.tools, (tool) =>
    tool.startsWith('mcp__') ? 'asked' : 'others',
  );
  const lacking = asked.filter((pattern) => !served.some(({ name }) => isAmong(name, [pattern])));
  const changing = [...userTools.values(), ...served].filter(({ readOnly }) => !readOnly).map(({ name }) => name);
  return {
    ...agent,
    tools: without(
      [...others, ...served.map(({ name }) => name)],
      bounds?.readOnly ? [...WRITING_TOOLS, ...changing] : [],
    ),
    approve: bounds?.approve ?? [],
    missingTools: [...agent.missingTools, ...lacking],
    mcpServers: [],
  };
}
