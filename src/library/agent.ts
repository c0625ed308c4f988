import { messageOf } from '../errors.ts';
import { secondsOf } from '../values/duration.ts';
import type { Agent } from './definition.ts';
import { domainEntries } from './domains.ts';
import {
  checkRestriction,
  checkServerNames,
  DEFAULT_TOOLS,
  grant,
  type Grant,
  namesInScope,
  readGrants,
  serverTools,
  withheldTools,
} from './grants.ts';
import { AGENT_KEYS, checkKeys } from './keys.ts';
import type { Named } from './names.ts';
import { readBarred, readPatterns, withinPolicy, withRules } from './restrictions.ts';
import { Flag, Text } from './schemas.ts';
import { readSettings } from './settings.ts';
import { field, type Source } from './source.ts';
import { isTemplate } from './step-names.ts';
import { readSteps, type Step } from './steps.ts';
import { resolveChild, type Surroundings } from './surroundings.ts';

/** A skill's spelling of `tools`. To ignore it in an agent would widen the agent's reach. */
const TOOLS_KEYS = ['tools', 'allowed-tools', 'allowedTools', 'allowed_tools'];

/** What `tools` lists, or nothing if the file leaves the choice to the defaults. */
function readToolList(source: Source, key: string): Grant[] | undefined {
  if (key !== 'tools') source.warn([key], `"${key}" is a skill's key, and is read here as "tools". Rename it.`);
  if (source.data[key] === null) {
    source.warn([key], `"${key}" is blank, so the agent has none. Write "tools: []" to say so, or name some.`);
    return [];
  }
  return readGrants(source, key)?.filter(({ tool }) => !/^none$/i.test(tool));
}

const isEverything = ({ tool }: Grant) => /^(\*|all|inherit)$/i.test(tool);

/** Bare `Agent` reaches the team, as does a step whose child is a template, unless `Agent(…)` narrows it. */
function readChildren(file: Named, around: Surroundings, key: string, grants: Grant[], steps: Step[]): string[] {
  const listed = namesInScope(grants, 'Agent').flatMap((name) => resolveChild(file, [key], name, around) ?? []);
  const started = steps.filter(({ call }) => call.tool === 'Agent').map(({ call }) => call.args.subagent_type);
  const isOpen = started.some(isTemplate) || grants.some(({ tool, scope }) => tool === 'Agent' && scope === undefined);
  const isNarrowed = grants.some(({ tool, scope }) => tool === 'Agent' && scope !== undefined);
  const team = isOpen && !isNarrowed ? (around.teams.get(file.team) ?? []) : [];
  const named = started.filter((name) => typeof name === 'string').filter((name) => around.agents.has(name));
  return [...new Set([...listed, ...named, ...team])];
}

function readCache(source: Source, agent: Agent): number | undefined {
  const written = field(source, 'cache', Text);
  if (written === undefined || written === 'false') return undefined;
  if (agent.tools.length) {
    source.error(
      ['cache'],
      '"cache" is for an agent without tools or steps, whose answer rests on its input alone. Write "tools: []", or remove "cache".',
    );
  }
  try {
    return secondsOf(written);
  } catch (error) {
    source.error(['cache'], `Bad "cache": ${messageOf(error)}`);
    return undefined;
  }
}

export function readAgent(file: Named, around: Surroundings): { agent: Agent; steps: Step[] } {
  const { source } = file;
  const key = TOOLS_KEYS.find((one) => one in source.data) ?? 'tools';
  checkKeys(source, [...AGENT_KEYS, key]);
  const written = readToolList(source, key);
  const settings = readSettings(file, around, written?.map(({ tool }) => tool) ?? []);
  if (!settings.description) {
    source.warn(['description'], 'There is no description, so no parent can tell when to use this agent. Add one.');
  }

  const denied = readGrants(source, 'disallowedTools') ?? [];
  const disallowedTools = withheldTools(denied);
  checkRestriction(source, 'disallowedTools', disallowedTools, around.tools);
  checkServerNames(source, 'disallowedTools', disallowedTools, settings);

  const groups = readSteps(file, around, settings);
  const steps = groups?.flat() ?? [];
  const named = written?.filter((one) => !isEverything(one)) ?? [];
  const byOmission = written ? written.some(isEverything) : !groups;
  const defaults = byOmission ? [...DEFAULT_TOOLS, ...serverTools(settings)] : [];
  const asked = [...[...named, ...steps.map(({ call }) => call)].map(({ tool }) => tool), ...defaults];
  asked.push(...domainEntries(source, key, named));
  const policy = around.policyFor(source.file);
  const granted = withRules(
    withinPolicy(grant(source, key, asked, { ...settings, disallowedTools }, around.tools), policy),
    readPatterns(source, key, named, 'only', around.tools),
    readPatterns(source, 'disallowedTools', denied, 'deny', around.tools),
  );
  const comesByOmission = (tool: string) => byOmission && !named.some((one) => one.tool === tool);

  if (byOmission && source.problems.every(({ severity }) => severity !== 'error')) {
    source.warn(
      [key],
      'No tools are listed, so it gets the workspace tools, Skill, WebSearch, WebFetch for addresses it has seen and, as a root, Agent. List those it needs, or write "tools: []".',
    );
  }
  for (const { call, place } of steps.filter((step) => !granted.tools.includes(step.call.tool))) {
    source.error(
      place,
      `This step calls ${call.tool}, which "disallowedTools", "permissionMode" or a deny rule takes away. Remove one or the other.`,
    );
  }
  for (const { name } of granted.mcpServers) {
    if (asked.some((tool) => tool.startsWith(`mcp__${name}__`))) continue;
    source.warn(
      ['mcpServers'],
      `No tool of MCP server "${name}" is listed, so none is offered. Add mcp__${name}__* to "tools".`,
    );
  }

  const { barred, barring } = readBarred(file, around, 'disallowedTools', denied);
  const reach = readChildren(file, around, key, byOmission ? [...named, { tool: 'Agent' }] : named, steps);
  const delegates = granted.tools.includes('Agent');
  const agent: Agent = {
    ...withRules(granted, barring),
    ...(byOmission && { inheritsTools: true }),
    toolsByOmission: comesByOmission('WebFetch'),
    delegatesOnlyAsRoot: delegates && comesByOmission('Agent'),
    children: delegates ? reach.filter((child) => !barred.includes(child)) : [],
    initialPrompt: field(source, 'initialPrompt', Text),
    steps: groups?.map((group) => group.map(({ call }) => call)),
    cache: readCache(source, granted),
    fold: field(source, 'fold', Flag) ?? false,
  };
  return { agent: withinPolicy(agent, policy), steps };
}
