import { someOf } from '../format.ts';
import type { Unloaded } from './definition.ts';
import type { Path } from './frontmatter.ts';
import type { ServerConfigs } from './mcp.ts';
import type { Models } from './models.ts';
import { type Named, resolveName } from './names.ts';
import { nearest, suggestion } from './nearest.ts';
import type { Policy } from './policy.ts';
import type { Source } from './source.ts';

/** What a file may refer to. Broken files' names count, so that the blame falls on them alone. */
export interface Surroundings {
  agents: Set<string>;
  skills: Set<string>;
  teams: Map<string, string[]>;
  notes: Unloaded[];
  /** Built in, and the user's own. */
  tools: string[];
  models: Models;
  instructionsFor: (file: string) => string | undefined;
  policyFor: (file: string) => Policy;
  serversFor: (file: string) => ServerConfigs;
}

/** Why no agent has this name, and what to do. */
export function whyNoAgent(name: string, agents: string[], notes: Unloaded[]): string {
  const sharers = agents.filter((agent) => agent.endsWith(`:${name.replace(/^\//, '')}`));
  if (sharers.length > 1) return `Several teams have "${name}". Choose from ${someOf(sharers)}.`;
  const note = notes.find((one) => one.name === name);
  const remedy = note
    ? `${note.file} is not an agent: start it with frontmatter, between "---" lines, that gives a name and a description.`
    : suggestion(name, agents);
  return `Unknown agent "${name}". ${remedy}`;
}

export function resolveChild({ source, team }: Named, place: Path, name: string, around: Surroundings) {
  const child = resolveName(name, team, around.agents);
  if (!child) source.error(place, whyNoAgent(name, [...around.agents], around.notes));
  return child;
}

/** As in Claude Code, an agent runs without a skill that is not here, unless the name is plainly a slip. */
export function reportUnknownSkill(source: Source, name: string, { skills }: Surroundings): void {
  const meant = nearest(name, skills);
  const remedy = `The agent runs without it, and is told so. Add skills/${name}/SKILL.md, or remove the name.`;
  if (meant) source.error(['skills'], `Unknown skill "${name}". Did you mean "${meant}"?`);
  else source.warn(['skills'], `Unknown skill "${name}". ${remedy}`);
}
