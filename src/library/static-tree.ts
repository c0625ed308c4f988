import { someOf } from '../format.ts';
import type { Agent, Library } from './definition.ts';
import { definitionOf } from './reach.ts';

const DEEPEST_SHOWN = 8;

const labelOf = ({ name, steps, model }: Agent) => `${name} (${steps ? 'steps' : model})`;

/** Whether it may start any member of its team. One line says so, where a branch for each would square the tree. */
export const reachesTeam = ({ children, steps }: Agent, team: string[]): boolean =>
  children.length >= team.length && (team.length > 1 || !steps) && new Set(team).isSubsetOf(new Set(children));

/** Who can start whom, team by team. Each agent's children are drawn once, so its size follows that of the files. */
export function staticTree(library: Library): string {
  const nodes = [...library.agents.values(), ...[...library.skills.values()].map(({ definition }) => definition)];
  const teams = Map.groupBy(nodes, ({ team }) => team);
  const members = new Map(
    [...teams].map(([team, all]) => [team, all.map(({ name }) => name).filter((name) => library.agents.has(name))]),
  );
  const open = new Set(
    nodes.filter((agent) => agent.children.length && reachesTeam(agent, members.get(agent.team) ?? [])),
  );
  const branchesOf = (agent: Agent) => (open.has(agent) ? [] : agent.children);
  const named = new Set(nodes.flatMap((agent) => branchesOf(agent).filter((child) => child !== agent.name)));
  const drawn = new Set<Agent>();
  const lines: string[] = [];

  function draw(agent: Agent, lead: string, indent: string, depth: number): void {
    const children = branchesOf(agent);
    const isRepeat = drawn.has(agent) && children.length > 0;
    const reach = open.has(agent) ? ` > any of its team${agent.delegatesOnlyAsRoot ? ', as a root' : ''}` : '';
    const isCut = depth === DEEPEST_SHOWN && children.length > 0;
    lines.push(lead + labelOf(agent) + (isRepeat ? ' > as above' : isCut ? ' > as below' : reach));
    if (isRepeat || isCut) return;
    drawn.add(agent);
    if (children.length > 12) return void lines.push(`${indent}└─ ${someOf(children)}`);
    for (const [at, name] of children.entries()) {
      const [branch, below] = at === children.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
      const child = definitionOf(library, name);
      if (child) draw(child, indent + branch, indent + below, depth + 1);
      else lines.push(`${indent}${branch}${name} (broken)`);
    }
  }

  for (const [team, agents] of teams) {
    const indent = team ? '  ' : '';
    if (team) lines.push(`${team}/`);
    // Roots first; then whatever only a cycle or another team reaches.
    for (const agent of [...agents.filter(({ name }) => !named.has(name)), ...agents]) {
      if (!drawn.has(agent)) draw(agent, indent, indent, 1);
    }
  }
  return lines.join('\n');
}
