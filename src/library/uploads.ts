// Whether what a run is given can reach its agents, and whether it stays under their rules.
import { stringsIn } from '../json.ts';
import { rootOf } from '../values/names.ts';
import { hasMarkup, namesIn, namesInCondition } from '../values/template.ts';
import { WORKSPACE_TOOLS } from './calls.ts';
import type { Agent, Library, StepCall } from './definition.ts';
import { forbidding, type Verdict, verdictOn } from './matching.ts';
import { definitionOf, skillsFor, startableBy } from './reach.ts';
import type { Rule } from './rules.ts';

const toolsOf = ({ steps, tools }: Agent) => steps?.flat().map(({ tool }) => tool) ?? tools;

export const readsFiles = (agent: Agent) => toolsOf(agent).some((tool) => ['Read', 'Grep', 'Bash'].includes(tool));

export const touchesFiles = (agent: Agent) =>
  toolsOf(agent).some((tool) => [...WORKSPACE_TOOLS, 'Bash'].includes(tool));

/** The root, and every agent and forked skill that may run below it. */
export function teamOf(library: Library, root: Agent): Agent[] {
  const team = new Set([root]);
  for (const agent of team) {
    for (const name of startableBy(agent, agent === root)) team.add(definitionOf(library, name) ?? root);
    for (const { fork, definition } of skillsFor(library, agent)) if (fork) team.add(definition);
  }
  return [...team];
}

/** The arguments that may be a stored value's bare name. */
const NAMING = ['each', 'from', 'value', 'file_path'];

const namesUsedBy = ({ args, when }: StepCall) => [
  ...(when === undefined ? [] : namesInCondition(when)),
  ...Object.entries(args).flatMap(([key, value]) =>
    stringsIn(value).flatMap((text) => (hasMarkup(text) ? namesIn(text) : NAMING.includes(key) ? rootOf(text) : [])),
  ),
];

/** A model always gets its prompt, and `steps` only where they name it. */
export function usesPrompt({ steps, body }: Agent): boolean {
  try {
    return !steps || steps.flat().flatMap(namesUsedBy).includes('prompt') || namesIn(body).includes('prompt');
  } catch {
    // A template that cannot be read is reported as an error of its own.
    return true;
  }
}

/** All that the settings and these agents' files forbid. */
export const rulesOver = (library: Library, agents: Agent[]): Rule[] =>
  forbidding([...library.rules, ...agents.flatMap(({ rules = [] }) => rules)]);

export const verdictOnFile = (rules: Rule[], on: 'read' | 'write', paths: string[]) =>
  verdictOn(rules, {
    tool: on === 'read' ? 'Read' : 'Write',
    on,
    names: paths.map((path) => path.replaceAll('\\', '/').normalize()),
  });

/** What stands against showing a file to a model that made no call for it. */
export const verdictOnShowing = (rules: Rule[], name: string): Verdict | undefined =>
  verdictOnFile(rules, 'read', [name]) ?? verdictOn(rules, { tool: 'Read', on: 'tool', names: [] });

/** A rule that covers a file at its `paths` in the project, and misses it under its `name` in the workspace. */
export function escapedRule(rules: Rule[], on: 'read' | 'write', paths: string[], name: string): Verdict | undefined {
  // One by one, as another agent's rule for the new name does not bind all whom this one does.
  const escapes = (rule: Rule) => verdictOnFile([rule], on, paths) && !verdictOnFile([rule], on, [name]);
  return verdictOnFile(rules.filter(escapes), on, paths);
}
