// The checks that need more than one file.
import { isObject } from '../json.ts';
import type { Agent, Skill } from './definition.ts';
import { checkInput } from './settings.ts';
import { delegates } from './skill.ts';
import type { Source } from './source.ts';
import { reachesTeam } from './static-tree.ts';
import type { Step } from './steps.ts';

const DEEPEST = 5;

export function checkChildInputs(source: Source, steps: Step[], agents: Map<string, Agent>): void {
  for (const { call, place } of steps) {
    const { subagent_type: name, input = {}, each } = call.args;
    const child = call.tool === 'Agent' && typeof name === 'string' && agents.get(name);
    if (child && isObject(input)) checkInput(source, place, Object.keys(input), child, each === undefined);
  }
}

/** Drops the preloaded skills that only a person may invoke, and warns of those that the agent cannot follow. */
export function checkPreloadedSkills(source: Source, agent: Agent, skills: Map<string, Skill>): void {
  for (const skill of agent.preloadedSkills.flatMap((name) => skills.get(name) ?? [])) {
    if (!skill.modelInvocable) {
      agent.preloadedSkills = agent.preloadedSkills.filter((name) => name !== skill.name);
      source.warn(
        ['skills'],
        `Skill "${skill.name}" is not preloaded, as it sets "disable-model-invocation". Remove that, or the name here.`,
      );
    } else if (delegates(skill) && (agent.delegatesOnlyAsRoot || !agent.tools.includes('Agent'))) {
      const when = agent.delegatesOnlyAsRoot ? ' unless it is the root' : '';
      source.warn(
        ['skills'],
        `Skill "${skill.name}" delegates, but this agent cannot${when}. Give it the Agent tool, or it will do that work itself.`,
      );
    }
  }
}

/** Goes by the children that files name. Where bare `Agent` reaches a whole team, only the run can tell the depth. */
export function checkChains(read: { agent: Agent; source: Source }[], teams: Map<string, string[]>): void {
  const childrenOf = new Map(
    read.map(({ agent }) => [agent.name, reachesTeam(agent, teams.get(agent.team) ?? []) ? [] : agent.children]),
  );
  const longest = new Map<string, string[]>();
  function chainFrom(name: string): string[] {
    const known = longest.get(name);
    if (known) return known;
    // A cycle ends where it meets this.
    longest.set(name, []);
    const below = (childrenOf.get(name) ?? []).map(chainFrom).reduce((a, b) => (b.length > a.length ? b : a), []);
    const chain = [name, ...below];
    longest.set(name, chain);
    return chain;
  }
  for (const { agent, source } of read) {
    const chain = chainFrom(agent.name);
    const deepest = agent.limits.depth ?? DEEPEST;
    if (chain.length <= deepest) continue;
    const shown = chain.slice(0, deepest + 1);
    const cause = `The chain ${shown.join(' > ')} is deeper than ${deepest} levels, so "${shown.at(-1)}" cannot start.`;
    source.warn([agent.steps ? 'steps' : 'tools'], `${cause} Start it from higher up, or merge two levels.`);
  }
}
