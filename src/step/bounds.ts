// What a node's ancestors forbid it, so that to delegate is no way round a restriction.
import type { Agent } from '../library/definition.ts';
import { domainsOf } from '../library/domains.ts';
import { isAmong, without, WRITING_TOOLS } from '../library/grants.ts';
import { HOOK } from '../library/hooks.ts';
import { isMarkdown } from '../library/layout.ts';
import { ruleFor } from '../library/matching.ts';
import { preloadedSkills, rulesWhenLoaded, skillNamed } from '../library/reach.ts';
import { type Rule, rulesOf } from '../library/rules.ts';
import type { Deployed } from '../run/deployed.ts';
import type { ServedTool } from '../tools/mcp/listing.ts';
import { skillsCalled } from '../tools/skill-files.ts';
import { ROOT } from '../tree/state.ts';
import type { StepContext } from './context.ts';
import type { Journal } from './journal.ts';

export interface Bounds {
  approve: string[];
  readOnly: boolean;
  /** Those that the node keeps to. A child takes from them what binds it. */
  rules?: Rule[];
}

/**
 * What is forbidden is forbidden all the way down. What a file says of its own tools is not, as a planner that may write
 * only plans must still be able to start a coder; that passes only to a child whose file names no tools.
 */
function bindsAllBelow({ effect, on, written, origin }: Rule): boolean {
  if (!isMarkdown(origin)) return effect !== 'allow';
  return effect === 'deny' ? on !== 'tool' : effect === 'ask' && written !== HOOK;
}

const distinct = (rules: Rule[]) => [...new Map(rules.map((rule) => [JSON.stringify(rule), rule])).values()];

/** The bounds of this agent and of all below it. Most have none. */
export function boundsOf(agent: Agent, above?: Bounds): Bounds | undefined {
  const readOnly = agent.permissionMode === 'plan' || (above?.readOnly ?? false);
  const approve = [...new Set([...(above?.approve ?? []), ...agent.approve])];
  const rules = distinct([
    ...(above?.rules ?? []).filter((rule) => agent.inheritsTools || bindsAllBelow(rule)),
    ...(agent.rules ?? []),
  ]);
  if (rules.length) return { approve, readOnly, rules };
  return readOnly || approve.length ? { approve, readOnly } : undefined;
}

/** A skill that was loaded restricts until the person's next message, as in Claude Code. */
function rulesOfSkills(step: StepContext): Rule[] {
  const { library, frame, journal, job } = step;
  if (!library.skills.values().some(({ definition }) => definition.rules)) return [];
  const heard = journal.turns.at(-1)?.heard;
  const opening =
    job.node === ROOT && heard === journal.turns[0]?.heard && /^\/\S+/.exec(frame.agent.initialPrompt ?? '');
  const skills = [
    ...preloadedSkills(library, frame.agent),
    ...(opening ? [skillNamed(library, frame.agent, opening[0])] : []),
    ...skillsCalled(
      step,
      journal.turns.filter((turn) => turn.heard === heard),
    ).filter(({ fork }) => !fork),
  ];
  return [...new Set(skills)].flatMap((skill) => (skill ? rulesWhenLoaded(skill) : []));
}

const rulesOfDomains = (agent: Agent) =>
  domainsOf(agent).flatMap((host) => rulesOf({ tool: 'WebFetch', scope: `domain:${host}` }, 'only', agent.file));

const inForce = new WeakMap<Journal['turns'], { own: Rule[]; all: Rule[] }>();

function rulesIn(step: StepContext) {
  const { library, frame, journal } = step;
  if (!inForce.has(journal.turns)) {
    const own = [...(frame.bounds?.rules ?? []), ...rulesOfDomains(frame.agent), ...rulesOfSkills(step)];
    inForce.set(journal.turns, { own, all: [...library.rules, ...own] });
  }
  return inForce.get(journal.turns)!;
}

/** The project's rules are in no frame, so they also hold for a node that began before they were read. */
export const rulesFor = (step: StepContext): Rule[] => rulesIn(step).all;

/** What a node hands to the children that it starts now: its frame's bounds, and those of the skills that it follows. */
export function boundsBelow(step: StepContext): Bounds | undefined {
  const { own: rules } = rulesIn(step);
  return rules.length ? { approve: [], readOnly: false, ...step.frame.bounds, rules } : step.frame.bounds;
}

/** The agent with what its servers listed in place of what it asked of them, and within its bounds. */
export function equipped({ library, userTools }: Deployed, agent: Agent, served: ServedTool[], bounds?: Bounds): Agent {
  const { asked = [], others = [] } = Object.groupBy(agent.tools, (tool) =>
    tool.startsWith('mcp__') ? 'asked' : 'others',
  );
  const lacking = asked.filter((pattern) => !served.some(({ name }) => isAmong(name, [pattern])));
  const changing = [...userTools.values(), ...served].filter(({ readOnly }) => !readOnly).map(({ name }) => name);
  const rules = [...library.rules, ...(bounds?.rules ?? [])];
  const isOffered = ({ name: tool }: ServedTool) => !ruleFor(rules, 'deny', { tool, on: 'tool', names: [] });
  return {
    ...agent,
    tools: without(
      [...others, ...served.filter(isOffered).map(({ name }) => name)],
      bounds?.readOnly ? [...WRITING_TOOLS, ...changing] : [],
    ),
    approve: bounds?.approve ?? [],
    rules: bounds?.rules,
    missingTools: [...agent.missingTools, ...lacking],
    mcpServers: [],
  };
}
