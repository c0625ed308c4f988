// The rules in an agent's or a skill's own file.
import { isFault } from '../errors.ts';
import type { Agent } from './definition.ts';
import { domainOf } from './domains.ts';
import { type Grant, namesInScope, WRITING_TOOLS } from './grants.ts';
import { hookRules, Hooks, HOOKS_NOTE } from './hooks.ts';
import { ruleFor, type Use } from './matching.ts';
import { type Named, shortName } from './names.ts';
import type { Policy } from './policy.ts';
import { type Effect, type Rule, rulesOf, writtenAs } from './rules.ts';
import { field, type Source } from './source.ts';
import { resolveChild, type Surroundings } from './surroundings.ts';

/** `Agent(a, b)` is read by its children's full names, and `WebFetch(domain:…)` is kept among an agent's tools. */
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

/** The children that `Agent(…)` under `key` forbids, and the rules that keep them from every agent below too. */
export function readBarred(file: Named, around: Surroundings, key: string, denied: Grant[]) {
  const barred = namesInScope(denied, 'Agent').flatMap((name) => resolveChild(file, [key], name, around) ?? []);
  return { barred, barring: barred.flatMap((scope) => rulesOf({ tool: 'Agent', scope }, 'deny', file.source.file)) };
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
