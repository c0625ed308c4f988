// The rules in an agent's or a skill's own file.
import { isFault } from '../errors.ts';
import type { Agent } from './definition.ts';
import { domainOf } from './domains.ts';
import { type Grant, WRITING_TOOLS } from './grants.ts';
import { hookRules, Hooks, HOOKS_NOTE } from './hooks.ts';
import { ruleFor, type Use } from './matching.ts';
import { shortName } from './names.ts';
import type { Policy } from './policy.ts';
import { type Effect, type Rule, rulesOf, writtenAs } from './rules.ts';
import { field, type Source } from './source.ts';

/** `Agent(a, b)` and `WebFetch(domain:…)` are kept as an agent's children and among its tools. */
const isKeptElsewhere = ({ tool }: Grant, effect: Effect) =>
  (tool === 'Agent' && effect !== 'ask') || (tool === 'WebFetch' && effect === 'only');

/** The patterns under `key`, of those `tools` that are here. A tool that is also listed bare is granted whole. */
export function readPatterns(source: Source, key: string, grants: Grant[], effect: Effect, tools: string[]): Rule[] {
  const isWhole = (tool: string) => grants.some((other) => other.tool === tool && other.scope === undefined);
  return grants.flatMap((grant) => {
    const isHere = tools.includes(grant.tool) || grant.tool.startsWith('mcp__');
    if (grant.scope === undefined || !isHere || isKeptElsewhere(grant, effect)) return [];
    if (effect === 'only' && isWhole(grant.tool)) return [];
    try {
      return rulesOf(grant, effect, source.file);
    } catch (error) {
      if (!isFault(error)) throw error;
      source.error([key], `"${writtenAs(grant)}" in "${key}" cannot be enforced: ${error.message}.`);
      return [];
    }
  });
}

export function readHooks(source: Source): Rule[] {
  const hooks = field(source, 'hooks', Hooks);
  if (!hooks) return [];
  source.warn(['hooks'], hooks.PreToolUse?.length ? HOOKS_NOTE : 'Hooks do not run here.');
  try {
    return hookRules(hooks, source.file);
  } catch (error) {
    if (!isFault(error)) throw error;
    source.error(['hooks'], `A PreToolUse hook cannot be read: ${error.message}.`);
    return [];
  }
}

/** An agent with no rules has no such field, so its frame and its cached answers are those that are already stored. */
export function withRules(agent: Agent, ...added: Rule[][]): Agent {
  const rules = [agent.rules ?? [], ...added].flat();
  return rules.length ? { ...agent, rules } : agent;
}

/** Takes away the tools, children and preloaded skills that settings deny outright, so that no model is offered them. */
export function withinPolicy(agent: Agent, { shared, own }: Policy): Agent {
  const rules = [...shared, ...own];
  const isDenied = (tool: string, on: Use['on'], name = '') =>
    ruleFor(rules, 'deny', { tool, on, names: [name, shortName(name)] });
  const withheld = [
    ...agent.tools.filter((tool) => isDenied(domainOf(tool) ? 'WebFetch' : tool, 'tool')),
    ...(agent.permissionMode === 'plan' ? WRITING_TOOLS : []),
  ];
  return {
    ...agent,
    tools: agent.tools.filter((tool) => !withheld.includes(tool)),
    children: agent.children.filter((child) => !isDenied('Agent', 'agent', child)),
    preloadedSkills: agent.preloadedSkills.filter((skill) => !isDenied('Skill', 'skill', skill)),
  };
}
