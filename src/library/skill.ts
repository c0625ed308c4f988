import * as z from 'zod';
import { DEFAULTS, stockAgentsIn } from './built-in.ts';
import type { Agent, Skill } from './definition.ts';
import { domainEntries, domainOf } from './domains.ts';
import { checkRestriction, grant, namesInScope, readGrants, serverTools, withheldTools } from './grants.ts';
import { checkKeys, SKILL_KEYS } from './keys.ts';
import type { PlacedSkill } from './layout.ts';
import type { Named } from './names.ts';
import { Flag, Names, Text } from './schemas.ts';
import { readSettings } from './settings.ts';
import { field, lineInBody } from './source.ts';
import { resolveChild, type Surroundings } from './surroundings.ts';

const LONGEST_DESCRIPTION = 1536;
const SHELL_PLACEHOLDER = /(?<=^|\s)!`[^`\n]+`|^```!/m;
const DELEGATION = /subagent_type|\b(Agent|Task)`? ?(tool|ツール)/;
const GUARDS = ['disallowed-tools', 'approve'];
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

/** `allowed-tools` adds to what the skill would have anyway, and restricts only by naming children or domains. */
function readDefinition(file: Named, around: Surroundings, host: Agent | undefined): [Agent, string[]] {
  const { source, team } = file;
  const grants = readGrants(source, 'allowed-tools') ?? [];
  const allowedTools = [...new Set(grants.map(({ tool }) => tool).filter((tool) => tool !== '*'))];
  const refused = readGrants(source, 'disallowed-tools') ?? [];
  const denied = withheldTools(refused);
  checkRestriction(source, 'disallowed-tools', denied, around.tools);

  const base = host ?? { ...DEFAULTS, tools: [...DEFAULTS.tools, 'AskUserQuestion'] };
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
  const barred = namesInScope(refused, 'Agent').map((name) => resolveChild(file, ['disallowed-tools'], name, around));
  const reach = (listed.length ? listed : usual).filter((child) => !barred.includes(child));
  const hasAgent = granted.tools.includes('Agent');
  const definition = {
    ...granted,
    instructions: [host?.body, settings.instructions].filter(Boolean).join('\n\n') || undefined,
    toolsByOmission: base.toolsByOmission && !allowedTools.includes('WebFetch'),
    delegatesOnlyAsRoot: hasAgent && base.delegatesOnlyAsRoot && !delegates({ allowedTools, body: source.body }),
    children: hasAgent ? [...new Set(reach)] : [],
    initialPrompt: undefined,
    cache: undefined,
  };
  return [definition, allowedTools];
}

export function readSkill(file: Named<PlacedSkill>, around: Surroundings, agents: Map<string, Agent>): Skill {
  const { source, name, team, files } = file;
  const { body } = source;
  if ('tools' in source.data)
    source.warn(
      ['tools'],
      'A skill has no "tools", so it is ignored. Use "allowed-tools" to add some, or "disallowed-tools" to take some away.',
    );
  checkKeys(source, 'tools' in source.data ? [...SKILL_KEYS, 'tools'] : SKILL_KEYS);
  const shell = body.search(SHELL_PLACEHOLDER);
  if (shell >= 0) {
    source.warn(
      lineInBody(source, shell),
      'Shell commands in a skill (!`…`) are not run here, and the model is told so. Pass the output as an argument or a file.',
    );
  }

  const { name: agent, host } = readHost(file, around, agents);
  const [definition, allowedTools] = readDefinition(file, around, host);
  const modelInvocable = !field(source, 'disable-model-invocation', Flag);
  const fork = field(source, 'context', Context) === 'fork';
  const [guard] = GUARDS.filter((key) => source.data[key]);
  if (guard && modelInvocable && !fork) {
    source.warn(
      [guard],
      `"${guard}" holds when this skill is a root, and not in an agent that loads it. Add "context: fork" to make it hold always.`,
    );
  }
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
    files,
    definition: { ...definition, description },
  };
}
