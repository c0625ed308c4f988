// Each agent under a root, with who calls it and what the records hold about it.
import type { Agent, Library } from '../../library/definition.ts';
import { definitionOf, skillsFor, startableBy } from '../../library/reach.ts';
import type { Hop } from './hops.ts';

export interface Role {
  agent: Agent;
  /** Those that did start it, or else those that could. */
  callers: Agent[];
  hops: Hop[];
  /** How many hops were left out, as its prompt was then another. */
  outdated: number;
}

/** The root and every agent that it can reach, each with those that can start it. */
export function reachOf(library: Library, root: Agent): Map<Agent, Agent[]> {
  const reach = new Map<Agent, Agent[]>([[root, []]]);
  for (const caller of reach.keys()) {
    const forks = skillsFor(library, caller).flatMap(({ name, fork }) => (fork ? `/${name}` : []));
    for (const name of [...startableBy(caller, caller === root), ...forks]) {
      const child = definitionOf(library, name);
      if (!child || child === caller) continue;
      if (!reach.has(child)) reach.set(child, []);
      reach.get(child)!.push(caller);
    }
  }
  return reach;
}

/** Steps and skills have no system prompt of their own to compare. */
const isCurrent = ({ name, steps, body }: Agent, { detail }: Hop) =>
  !detail || Boolean(steps) || name.startsWith('/') || detail.system.includes(body);

export function rolesUnder(library: Library, root: Agent, hops: Hop[]): Role[] {
  const byAgent = Map.groupBy(hops, ({ node }) => node.agent);
  const members = [...reachOf(library, root)].filter(([agent]) => agent !== root);
  return members.map(([agent, able]) => {
    const all = byAgent.get(agent.name) ?? [];
    const current = all.filter((hop) => isCurrent(agent, hop));
    const seen = new Set(current.map(({ caller }) => caller.agent));
    const callers = able.filter(({ name }) => seen.has(name));
    return { agent, callers: callers.length ? callers : able, hops: current, outdated: all.length - current.length };
  });
}
