// Folding: a caller does a sub-agent's work itself, with its prompt as a skill and with its tools.
import { Fault } from '../errors.ts';
import { WORKSPACE_TOOLS } from './calls.ts';
import type { Agent, Library } from './definition.ts';
import { domainsOf } from './domains.ts';
import { covers, isAmong } from './grants.ts';
import { ruleFor, verdictOn } from './matching.ts';
import { shortName } from './names.ts';
import {
  definitionOf,
  filesReached,
  preloadedSkills,
  rulesWhenLoaded,
  skillsFor,
  startableBy,
  whyUnknown,
} from './reach.ts';
import type { Rule } from './rules.ts';

/** Tools that say nothing about whose job a thing is. */
const PLUMBING = new Set([...WORKSPACE_TOOLS, 'Agent', 'Skill', 'Select', 'Return', 'AskUserQuestion']);

const union = <Item>(...lists: Item[][]): Item[] => [...new Set(lists.flat())];

/** Why no caller can do this agent's work. */
export function whyUnfoldable({ name, steps, handoff }: Agent): string | undefined {
  if (steps) return `${name} cannot be folded: it is steps, with no prompt for a caller to follow.`;
  return handoff ? `${name} cannot be folded: with handoff it must speak to the person itself.` : undefined;
}

const fetchersOf = (...agents: Agent[]) => agents.filter(({ tools }) => tools.includes('WebFetch'));
const barredMcp = ({ disallowedTools }: Agent) => disallowedTools.filter((tool) => tool.startsWith('mcp__'));

const wordingOf = ({ effect, on, tool, pattern }: Rule) => `${effect} ${on} ${tool} ${pattern}`;

/** A caller's rules on whom to start bind its child already. Those on whole tools are weighed as its tools are. */
function rulesDiffer(library: Library, caller: Agent, child: Agent): boolean {
  const [above, below] = [caller, child].map((agent) => [
    ...(agent.rules ?? []).filter(({ on, origin }) => on !== 'tool' || origin !== agent.file),
    ...preloadedSkills(library, agent).flatMap(rulesWhenLoaded),
  ]) as [Rule[], Rule[]];
  const isWithin = (some: Rule[], all: Rule[]) => new Set(some.map(wordingOf)).isSubsetOf(new Set(all.map(wordingOf)));
  const callersAlone = above.filter(({ effect, on }) => effect !== 'deny' || on !== 'agent');
  return !isWithin(below, above) || !isWithin(callersAlone, below);
}

/** A fold must never loosen what a file restricts or checks, nor take from the caller what it had. */
export function whyNotInto(
  library: Library,
  caller: Agent,
  child: Agent,
  rulesAbove = library.rules,
): string | undefined {
  const withheld = child.tools.filter((tool) => isAmong(tool, caller.disallowedTools) && tool !== 'Agent');
  const clash = child.mcpServers.find((server) =>
    caller.mcpServers.some((own) => own.name === server.name && JSON.stringify(own) !== JSON.stringify(server)),
  );
  const [confined, open] = [true, false].map((isConfined) =>
    fetchersOf(caller, child).find((agent) => domainsOf(agent).length > 0 === isConfined),
  );
  const lost = barredMcp(child).filter(
    (barred) =>
      !caller.disallowedTools.some((own) => covers(own, barred)) &&
      caller.tools.some((tool) => covers(tool, barred) || covers(barred, tool)),
  );
  const unchecked = child.produces.filter((path) => !caller.produces.includes(path));
  const rules = [...rulesAbove, ...(caller.rules ?? [])];
  const names = [child.name, shortName(child.name)];
  const isGuarded = (['tool', 'agent'] as const).some((on) => verdictOn(rules, { tool: 'Agent', on, names }));
  const cause = [
    rulesDiffer(library, caller, child) && 'their permission rules differ',
    (isGuarded || isAmong('Agent', caller.approve)) && `starting ${child.name} needs approval, or may be denied`,
    caller.steps && `${caller.name} is steps, with no model to follow a prompt`,
    caller.permissionMode !== child.permissionMode && 'their permission modes differ',
    withheld.length > 0 && `${caller.name} disallows ${withheld.join(', ')}`,
    lost.length > 0 && `${child.name} disallows ${lost.join(', ')}, which ${caller.name} may use`,
    confined && open && `${confined.name} may fetch only from some domains, and ${open.name} from any`,
    unchecked.length > 0 && `nothing would check that it produces ${unchecked.join(', ')}`,
    clash && `they mean different MCP servers by "${clash.name}"`,
  ].find(Boolean);
  return cause ? `${child.name} stays a sub-agent of ${caller.name}, as ${cause}.` : undefined;
}

function merged(caller: Agent, child: Agent): Agent {
  const isBarred = (name: string) => ruleFor(caller.rules ?? [], 'deny', { tool: 'Agent', on: 'agent', names: [name] });
  const gained = startableBy(child, false).filter((name) => name !== caller.name && !isBarred(name));
  const fetchers = fetchersOf(caller, child);
  const skill = `# Skill: ${child.name}\n\n${child.description}\n\nThere is no ${child.name} agent to start. Wherever you \
would hand work to it, do that work yourself, as follows, and then go on with your own task.\n\n${child.body}`;
  const ownRules = child.instructions?.startsWith(caller.instructions ?? '')
    ? child.instructions.slice(caller.instructions?.length)
    : child.instructions;
  return {
    ...caller,
    instructions: [caller.instructions, skill, ownRules?.trim()].filter(Boolean).join('\n\n'),
    tools: union(caller.tools, child.tools),
    children: union(caller.children, gained).filter((name) => name !== child.name),
    toolsByOmission: fetchers.length ? fetchers.every((agent) => agent.toolsByOmission) : caller.toolsByOmission,
    disallowedTools: union(caller.disallowedTools, barredMcp(child)),
    missingTools: union(caller.missingTools, child.missingTools),
    preloadedSkills: union(caller.preloadedSkills, child.preloadedSkills),
    approve: union(caller.approve, child.approve),
    mcpServers: [
      ...new Map([...caller.mcpServers, ...child.mcpServers].map((server) => [server.name, server])).values(),
    ],
  };
}

/** What may go worse once `caller` does the work of `child`. */
export function foldWarnings(library: Library, caller: Agent, child: Agent): string[] {
  const gained = child.tools.filter((tool) => !caller.tools.includes(tool) && !PLUMBING.has(tool));
  const others = caller.children.filter((name) => name !== child.name && name !== caller.name);
  const overlaps = others.flatMap((name) => {
    const shared = gained.filter((tool) => definitionOf(library, name)?.tools.includes(tool));
    const risk = `It may now do the job of ${name} itself, without its instructions. Test the cases that go there.`;
    return shared.length
      ? [`Folding ${child.name} gives ${caller.name} ${shared.join(', ')}, which ${name} also has. ${risk}`]
      : [];
  });
  return child.output ? [...overlaps, `Folded, ${child.name} has no check of its output.`] : overlaps;
}

function askedFor(library: Library, name: string): string {
  const agent = library.agents.get(definitionOf(library, name)?.name ?? '');
  if (!agent) throw new Fault(`Cannot fold "${name}". ${whyUnknown(library, name)}`);
  const refusal = whyUnfoldable(agent);
  if (refusal) throw new Fault(refusal);
  return agent.name;
}

/**
 * The library as a run of `root` sees it, with the agents that are `asked` for folded, and those whose files say so. The
 * built-in `main` reaches every agent, and takes in only those that are asked for.
 */
export function folded(library: Library, root: string, asked: string[]): { library: Library; warnings: string[] } {
  const wanted = new Set(asked.map((name) => askedFor(library, name)));
  const marked = library.agents.values().filter((agent) => agent.fold && !whyUnfoldable(agent));
  const folding = wanted.union(new Set(marked.map(({ name }) => name)));
  const rootAgent = definitionOf(library, root);
  if (!folding.size || !rootAgent) return { library, warnings: [] };

  // Any agent of the tree may be above a caller, and hand down its rules on whom to start.
  const files = filesReached(library, rootAgent.name);
  const everyone = [...library.agents.values(), ...library.skills.values().map(({ definition }) => definition)].filter(
    ({ file }) => files.has(file),
  );
  const rulesAbove = [
    ...library.rules,
    ...everyone.flatMap(({ rules = [] }) => rules.filter(({ on }) => on === 'agent')),
  ];
  const warnings = new Set<string>();
  const unplaced = new Set(wanted);
  const childrenOf = (agent: Agent) => startableBy(agent, agent.name === rootAgent.name);

  function foldInto(agent: Agent): Agent {
    const eligible = library.builtIn.has(agent.name) ? wanted : folding;
    const taken = new Set([agent.name]);
    let caller = agent;
    // A folded agent brings its own children, which may be folded in their turn.
    for (let name; (name = childrenOf(caller).find((child) => eligible.has(child) && !taken.has(child)));) {
      taken.add(name);
      const child = library.agents.get(name)!;
      const refusal = whyNotInto(library, caller, child, rulesAbove);
      for (const warning of refusal ? [refusal] : foldWarnings(library, caller, child)) warnings.add(warning);
      if (refusal) continue;
      unplaced.delete(name);
      const gone = agent.children.filter((other) => !caller.children.includes(other));
      caller = merged(caller, child);
      caller.children = caller.children.filter((other) => !gone.includes(other));
    }
    return caller;
  }

  const result = {
    ...library,
    agents: new Map(library.agents),
    builtIn: new Map(library.builtIn),
    skills: new Map(library.skills),
  };
  const reached = new Set([rootAgent.name]);
  for (const name of reached) {
    const agent = definitionOf(library, name);
    if (!agent) continue;
    const caller = foldInto(agent);
    const skill = name.startsWith('/') && library.skills.get(name.slice(1));
    if (skill) result.skills.set(skill.name, { ...skill, definition: caller });
    else (library.agents.has(name) ? result.agents : result.builtIn).set(name, caller);
    for (const child of childrenOf(caller)) reached.add(child);
    for (const { name: forked, fork } of skillsFor(library, caller)) if (fork) reached.add(`/${forked}`);
  }
  const [missed] = unplaced;
  if (missed)
    throw new Fault([`${missed} cannot be folded into any agent that ${root} reaches.`, ...warnings].join(' '));
  return { library: result, warnings: [...warnings] };
}
