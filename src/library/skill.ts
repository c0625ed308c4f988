import * as z from 'zod';
import { someOf } from '../format.ts';
import { DEFAULTS, stockAgentsIn } from './built-in.ts';
import type { Agent, Skill } from './definition.ts';
import { domainEntries, domainOf } from './domains.ts';
import {
  checkRestriction,
  grant,
  type Grant,
  grantOf,
  namesInScope,
  readGrants,
  restricted,
  serverTools,
  withheldTools,
  WRITING_TOOLS,
} from './grants.ts';
import { checkKeys, SKILL_KEYS } from './keys.ts';
import { NOT_LOADED, type PlacedSkill } from './layout.ts';
import type { Named } from './names.ts';
import { readBarred, readPatterns, withinPolicy, withRules } from './restrictions.ts';
import { type Effect, type Rule, rulesOf } from './rules.ts';
import { Flag, Names, Text } from './schemas.ts';
import { readSettings } from './settings.ts';
import { field, lineInBody, type Source } from './source.ts';
import { resolveChild, type Surroundings } from './surroundings.ts';

const LONGEST_DESCRIPTION = 1536;
const SHELL_PLACEHOLDER = /(?<=^|\s)!`[^`\n]+`|^```!/m;
const DELEGATION = /subagent_type|\b(Agent|Task)`? ?(tool|ツール)/;
/** No list of tools takes these away. */
const ALWAYS_KEPT = ['Skill', 'Select', 'Return', 'AskUserQuestion'];
const Context = z.enum(['fork', 'inline']);

export const skillName = ({ source, stem, command }: PlacedSkill): string =>
  (!command && field(source, 'name', Text)?.replace(/^\//, '')) || stem;

/** Whether a skill starts agents, by its `allowed-tools` or its own words. */
export const delegates = ({ allowedTools, body }: Pick<Skill, 'allowedTools' | 'body'>): boolean =>
  allowedTools.includes('Agent') || DELEGATION.test(body);

/** The agent that `agent:` names, whose prompt, model and tools the skill runs with. */
function readHost(file: Named, around: Surroundings, agents: Map<string, Agent>): { name?: string; host?: Agent } {
  const written = field(file.source, 'agent', Text);
  const name = written && resolveChild(file, ['agent'], written, around);
  const host = name ? agents.get(name) : undefined;
  if (host?.steps)
    file.source.error(
      ['agent'],
      `"${name}" has steps, so no model would read this skill. Name an agent without steps.`,
    );
  return { name, host };
}

/** An agent's key. Where it names tools, as it may also name programs, the skill has no others. */
function readToolList(source: Source, allowed: Grant[], known: string[]): { listed: Grant[]; unlisted: string[] } {
  const listed = Names.safeParse(source.data.tools ?? []).data?.map(grantOf) ?? [];
  const isEmpty = Array.isArray(source.data.tools) && !listed.length;
  if (!isEmpty && !listed.some(({ tool }) => known.includes(tool))) {
    if ('tools' in source.data) source.warn(['tools'], '"tools" names no tool that is here, so it is ignored.');
    return { listed: [], unlisted: [] };
  }
  source.warn(
    ['tools'],
    '"tools" is an agent\'s key. It is read here as "allowed-tools", with all other tools disallowed.',
  );
  const kept = [...ALWAYS_KEPT, ...restricted([...listed, ...allowed])];
  const others = [...known, ...(kept.some((tool) => tool.startsWith('mcp__')) ? [] : ['mcp__*'])];
  return { listed, unlisted: others.filter((tool) => !kept.includes(tool)) };
}

/** A skill's patterns add to those of its `agent`, and take nothing from a tool that the agent has whole. */
function grantedPatterns(source: Source, grants: Grant[], host: Agent | undefined, known: string[]): Rule[] {
  const hosts = host?.rules?.filter(({ effect }) => effect === 'only') ?? [];
  const isWhole = (tool: string) => host?.tools.includes(tool) && !host.inheritsTools;
  return grants.flatMap((grant) =>
    readPatterns(
      source,
      'allowed-tools',
      [grant, ...grants.filter(({ scope }) => scope === undefined)],
      'only',
      known,
    ).flatMap((rule) => {
      const origin = hosts.find(({ on }) => on === rule.on)?.origin;
      return origin ? { ...rule, origin } : isWhole(grant.tool) ? [] : rule;
    }),
  );
}

/** `allowed-tools` adds to what the skill would have anyway, and restricts only by its patterns. */
function readDefinition(
  file: Named,
  around: Surroundings,
  host: Agent | undefined,
): Pick<Skill, 'definition' | 'allowedTools' | 'confines'> {
  const { source, team } = file;
  const allowed = readGrants(source, 'allowed-tools') ?? [];
  const tools = readToolList(source, allowed, around.tools);
  const grants = [...allowed, ...tools.listed];
  const allowedTools = [...new Set(grants.map(({ tool }) => tool).filter((tool) => tool !== '*'))];
  const refused = readGrants(source, 'disallowed-tools') ?? [];
  const denied = [...withheldTools(refused), ...tools.unlisted];
  checkRestriction(source, 'disallowed-tools', withheldTools(refused), around.tools);

  const base: typeof DEFAULTS = host ?? {
    ...DEFAULTS,
    tools: [...DEFAULTS.tools, 'AskUserQuestion'],
    inheritsTools: true,
  };
  const settings = readSettings({ ...file, name: `/${file.name}` }, around, allowedTools, base);
  const asked = [...base.tools, ...allowedTools, ...(host ? [] : serverTools(settings))];
  const fetchesAnything = base.tools.includes('WebFetch') && !base.toolsByOmission && !base.tools.some(domainOf);
  if (!fetchesAnything) asked.push(...domainEntries(source, 'allowed-tools', grants));
  const disallowedTools = [...base.disallowedTools, ...denied];
  const granted = grant(source, 'allowed-tools', asked, { ...settings, disallowedTools }, around.tools);

  const listed = namesInScope(grants, 'Agent').flatMap(
    (name) => resolveChild(file, ['allowed-tools'], name, around) ?? [],
  );
  const teammates = team ? (around.teams.get(team) ?? []) : [...around.teams.values()].flat();
  const usual = host?.tools.includes('Agent') ? host.children : [...teammates, ...stockAgentsIn(source.body)];
  const { barred, barring } = readBarred(file, around, 'disallowed-tools', refused);
  const reach = (listed.length ? listed : usual).filter((child) => !barred.includes(child));
  const hasAgent = granted.tools.includes('Agent');
  const whole = (names: string[], effect: Effect) => names.flatMap((tool) => rulesOf({ tool }, effect, source.file));
  const definition = {
    ...withRules(
      granted,
      grantedPatterns(source, grants, host, around.tools),
      readPatterns(source, 'disallowed-tools', refused, 'deny', around.tools),
      barring,
      whole(settings.approve.slice(base.approve.length), 'ask'),
      whole(denied, 'deny'),
      whole(settings.permissionMode === 'plan' && 'permissionMode' in source.data ? WRITING_TOOLS : [], 'deny'),
    ),
    instructions: [host?.body, settings.instructions].filter(Boolean).join('\n\n') || undefined,
    toolsByOmission: base.toolsByOmission && !allowedTools.includes('WebFetch'),
    delegatesOnlyAsRoot: hasAgent && base.delegatesOnlyAsRoot && !delegates({ allowedTools, body: source.body }),
    children: hasAgent ? [...new Set(reach)] : [],
    initialPrompt: undefined,
    cache: undefined,
  };
  const confines = tools.listed.length > 0;
  return { definition: withinPolicy(definition, around.policyFor(source.file)), allowedTools, confines };
}

export function readSkill(file: Named<PlacedSkill>, around: Surroundings, agents: Map<string, Agent>): Skill {
  const { source, name, team, files } = file;
  const { body } = source;
  const unloaded = Object.keys(files).filter((path) => files[path] === NOT_LOADED);
  if (unloaded.length)
    source.warn(1, `Not loaded: ${someOf(unloaded, 5)}. A skill bundles only text files of up to 4 MB, and no keys.`);
  checkKeys(source, 'tools' in source.data ? [...SKILL_KEYS, 'tools'] : SKILL_KEYS);
  const shell = body.search(SHELL_PLACEHOLDER);
  if (shell >= 0) {
    source.warn(
      lineInBody(source, shell),
      'Shell commands in a skill (!`…`) are not run here, and the model is told so. Pass the output as an argument or a file.',
    );
  }

  const { name: agent, host } = readHost(file, around, agents);
  const { definition, allowedTools, confines } = readDefinition(file, around, host);
  const modelInvocable = !field(source, 'disable-model-invocation', Flag);
  const fork = field(source, 'context', Context) === 'fork';
  const summary = definition.description || body.replace(/^#+\s*/, '').replace(/\n.*/s, '');
  const description = [summary, field(source, 'when_to_use', Text)]
    .filter(Boolean)
    .join(' ')
    .slice(0, LONGEST_DESCRIPTION);
  return {
    name,
    description,
    file: source.file,
    team,
    body,
    arguments: field(source, 'arguments', Names) ?? [],
    argumentHint: field(source, 'argument-hint', Text),
    modelInvocable,
    userInvocable: field(source, 'user-invocable', Flag) ?? true,
    fork,
    agent,
    allowedTools,
    confines,
    files,
    definition: { ...definition, description },
  };
}
