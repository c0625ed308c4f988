// The checks that need more than one file.
import { someOf } from '../format.ts';
import { isObject } from '../json.ts';
import { DEFAULT_LIMITS } from '../tree/limits.ts';
import type { Agent, Library } from './definition.ts';
import { shortName } from './names.ts';
import { preloadedSkills, skillsFor } from './reach.ts';
import { checkInput } from './settings.ts';
import { delegates } from './skill.ts';
import type { Source } from './source.ts';
import { reachesTeam } from './static-tree.ts';
import type { Step } from './steps.ts';

const SKILL_MENTION = /(?<=(?<![\w./])\/|`)[\w-]+|[\w-]+(?= skill\b)/g;

export function checkChildInputs(source: Source, steps: Step[], agents: Map<string, Agent>): void {
  for (const { call, place } of steps) {
    const { subagent_type: name, input = {}, each } = call.args;
    const child = call.tool === 'Agent' && typeof name === 'string' && agents.get(name);
    if (child && isObject(input)) checkInput(source, place, Object.keys(input), child, each === undefined);
  }
}

/** Drops the preloaded skills that only a person may invoke, and warns of the skills that the agent cannot follow. */
export function checkSkillUse(source: Source, agent: Agent, library: Library): void {
  const preloaded = preloadedSkills(library, agent);
  for (const { name } of preloaded.filter(({ modelInvocable }) => !modelInvocable)) {
    agent.preloadedSkills = agent.preloadedSkills.filter((other) => other !== name);
    source.warn(
      ['skills'],
      `Skill "${name}" is not preloaded, as it sets "disable-model-invocation". Remove that, or the name here.`,
    );
  }
  if (agent.tools.includes('Agent') && !agent.delegatesOnlyAsRoot) return;

  const mentions = new Set(agent.body.match(SKILL_MENTION));
  const invoked = skillsFor(library, agent).filter(({ name, fork }) => !fork && mentions.has(shortName(name)));
  const when = agent.delegatesOnlyAsRoot ? ' unless it is the root' : '';
  for (const skill of new Set([...preloaded, ...invoked].filter((one) => one.modelInvocable && delegates(one)))) {
    const place = preloaded.includes(skill) ? 'skills' : 'tools';
    source.warn(
      [place],
      `Skill "${skill.name}" delegates, but this agent cannot${when}. Give it the Agent tool, or it will do that work itself.`,
    );
  }
}

/** Most collections ask for Bash in most files, so this is said once for them all. */
export function noteBash(users: { agent: Agent; source: Source }[]): void {
  const [first, ...others] = users.filter(({ agent }) => agent.tools.includes('Bash'));
  const also = others.length
    ? ` The same holds for ${someOf(
        others.map(({ agent }) => agent.name),
        3,
      )}.`
    : '';
  first?.source.warn(
    [first.agent.name.startsWith('/') ? 'allowed-tools' : 'tools'],
    `Bash here is a simulated shell over the run's workspace: it has no git, no network and no real programs. To reach a repository, use "mcpServers".${also}`,
  );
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
    const deepest = agent.limits.depth ?? DEFAULT_LIMITS.depth;
    if (chain.length <= deepest) continue;
    const shown = chain.slice(0, deepest + 1);
    const cause = `The chain ${shown.join(' > ')} is deeper than ${deepest} levels, so "${shown.at(-1)}" cannot start.`;
    source.warn([agent.steps ? 'steps' : 'tools'], `${cause} Start it from higher up, or merge two levels.`);
  }
}
