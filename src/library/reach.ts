// Questions put to a loaded library: who is meant by a name, and what a run of it can reach.
import type { Agent, Library, Problem, Skill } from './definition.ts';
import { isMarkdown } from './layout.ts';
import { verdictOn } from './matching.ts';
import { resolveName, shortName } from './names.ts';
import type { Rule } from './rules.ts';
import { whyNoAgent } from './surroundings.ts';

const exactly = (library: Library, name: string): Agent | undefined =>
  name.startsWith('/')
    ? library.skills.get(name.slice(1))?.definition
    : (library.agents.get(name) ?? library.builtIn.get(name));

const fullName = (library: Library, name: string): string => {
  if (exactly(library, name)) return name;
  const isSkill = name.startsWith('/');
  const found = isSkill ? resolveName(name.slice(1), '', library.skills) : resolveName(name, '', library.agents);
  return found ? `${isSkill ? '/' : ''}${found}` : name;
};

/** An agent; `/name` for a skill as a root or a fork; `main` for the main conversation. */
export const definitionOf = (library: Library, name: string): Agent | undefined =>
  exactly(library, fullName(library, name));

/** A skill's slash may be left out, unless an agent has its name. */
export const withSlash = (library: Library, name: string): string =>
  !definitionOf(library, name) && definitionOf(library, `/${name}`) ? `/${name}` : name;

/** The child that `agent` means by `name`. Within a team, `name` stands for `team:name`. */
export const childNamed = (agent: Agent, name: string): string | undefined =>
  resolveName(name, agent.team, new Set(agent.children));

/** The children that an agent can start with `Agent`, where it stands. */
export const startableBy = (agent: Agent, isRoot: boolean): string[] =>
  agent.tools.includes('Agent') && (isRoot || !agent.delegatesOnlyAsRoot) ? agent.children : [];

/** Skills outside any team are everyone's. */
const sees = (agent: Agent, skill: { team: string }) => !skill.team || !agent.team || skill.team === agent.team;

/** The skills that an agent's `Skill` tool lists. */
export function skillsFor(library: Library, agent: Agent): Skill[] {
  if (!agent.tools.includes('Skill')) return [];
  const isListed = (skill: Skill) => {
    if (agent.offeredSkills) return agent.offeredSkills.includes(skill.name);
    return skill.modelInvocable && sees(agent, skill) && agent.name !== `/${skill.name}`;
  };
  const rules = [...library.rules, ...(agent.rules ?? [])].filter(({ on }) => on === 'skill');
  // `Skill(x arguments)` grants the skill, and forbids only some of its uses.
  const byName = rules.map((rule) =>
    rule.effect === 'only' ? { ...rule, pattern: rule.pattern.replace(/ .*/, '') } : rule,
  );
  const isDenied = ({ name }: Skill) =>
    verdictOn(byName, { tool: 'Skill', on: 'skill', names: [name, shortName(name)] })?.effect === 'deny';
  return [...library.skills.values()].filter((skill) => isListed(skill) && !(rules.length && isDenied(skill)));
}

/** The skill that this definition runs, as a root or a fork. */
export const ownSkill = (library: Library, { name }: Pick<Agent, 'name'>): Skill | undefined =>
  name.startsWith('/') ? library.skills.get(name.slice(1)) : undefined;

export const preloadedSkills = (library: Library, agent: Agent): Skill[] =>
  agent.preloadedSkills.flatMap((name) => library.skills.get(name) ?? []);

/** Those of a skill's rules that bind an agent that loads it. */
export const rulesWhenLoaded = ({ definition, file, confines }: Skill): Rule[] =>
  (definition.rules ?? []).filter(({ effect, origin }) =>
    effect === 'only' ? confines && isMarkdown(origin) : origin === file,
  );

/** The skill that `agent` means by `name`, among those listed for it or preloaded in it, or itself. */
export function skillNamed(library: Library, agent: Agent, name: string): Skill | undefined {
  const own = agent.name.startsWith('/') ? [agent.name.slice(1)] : [];
  const known = new Set([...skillsFor(library, agent).map((skill) => skill.name), ...agent.preloadedSkills, ...own]);
  return library.skills.get(resolveName(name.replace(/^\//, ''), agent.team, known) ?? '');
}

/** The names whose files a node of this name depends on directly. */
function needsOf(library: Library, name: string, asRoot: boolean): string[] {
  const agent = exactly(library, name);
  if (!agent) return [];
  const skill = ownSkill(library, agent);
  const seesBroken = agent.tools.includes('Skill') && !agent.offeredSkills;
  return [
    ...(asRoot || !agent.delegatesOnlyAsRoot ? agent.children : []),
    ...[...agent.preloadedSkills, ...skillsFor(library, agent).map((one) => one.name)].map((one) => `/${one}`),
    ...library.broken
      .filter((one) => seesBroken && one.name.startsWith('/') && sees(agent, one))
      .map((one) => one.name),
    ...(skill?.agent ? [skill.agent] : []),
  ];
}

/** The files of a root and of all that it, or any of `others`, can reach. */
export function filesReached(library: Library, root: string, others: string[] = []): Set<string | undefined> {
  const reached = new Set([root, ...needsOf(library, root, true), ...others]);
  for (const name of reached) for (const need of needsOf(library, name, false)) reached.add(need);
  const broken = library.broken.filter(({ name }) => reached.has(name));
  return new Set([...reached.values().map((name) => exactly(library, name)), ...broken].map((one) => one?.file));
}

/** The warnings about the files that a run of this root can reach, and about those that all share, such as settings. */
export function reachedWarnings(library: Library, rootName: string): Problem[] {
  const files = filesReached(library, fullName(library, rootName));
  const isShared = (file: string) => !isMarkdown(file) || /(^|\/)(CLAUDE(\.local)?\.md$|rules\/)/.test(file);
  return library.problems.filter(({ severity, file }) => severity === 'warning' && (files.has(file) || isShared(file)));
}

/** Why nothing answers to this name, with the remedy. */
export function whyUnknown(library: Library, name: string): string {
  const skills = [...library.skills.keys()].map((skill) => `/${skill}`);
  return whyNoAgent(name, name.startsWith('/') ? skills : [...library.agents.keys(), ...skills], library.notes);
}

/**
 * The errors that must stop a run of this root: those of every file that it can reach. A name that no file has gives
 * none; `definitionOf` and `whyUnknown` answer for that.
 */
export function blockingProblems(library: Library, rootName: string): Problem[] {
  const root = fullName(library, rootName);
  const refusal = (file: string, message: string): Problem[] => [{ file, line: 1, severity: 'error', message }];
  const skill = ownSkill(library, { name: root });
  if (skill && !skill.userInvocable) {
    return refusal(skill.file, `Only a model may invoke ${root}. To run it yourself, remove "user-invocable: false".`);
  }
  const isKnown = exactly(library, root) !== undefined;
  const meant = library.broken
    .filter(({ name, file }) => !isKnown && (name.endsWith(`:${root}`) || `/${file}`.endsWith(`/${root}.md`)))
    .map(({ name }) => name);
  const note = library.notes.find(({ name }) => name === root);
  if (!isKnown && note && !meant.length) return refusal(note.file, whyUnknown(library, root));
  const files = filesReached(library, root, meant);
  // An error in settings or in the code of tools is everyone's.
  return library.problems.filter(
    ({ severity, file }) => severity === 'error' && (files.has(file) || !isMarkdown(file)),
  );
}

/** The built-in agents are offered only what can run, so that a broken file does not stop them. */
export function soundReach(library: Library): { children: string[]; offeredSkills: string[] } {
  const skills = [...library.skills.values()].filter(({ modelInvocable }) => modelInvocable).map(({ name }) => name);
  const faulty = new Set(library.problems.filter(({ severity }) => severity === 'error').map(({ file }) => file));
  const names = [...library.agents.keys(), ...[...library.skills.keys()].map((name) => `/${name}`)];
  const unsound = new Set([
    ...library.broken.map(({ name }) => name),
    ...names.filter((name) => faulty.has(exactly(library, name)?.file ?? '')),
  ]);
  const needs = unsound.size ? names.map((name) => ({ name, needs: new Set(needsOf(library, name, false)) })) : [];
  for (const spoiled of unsound) for (const user of needs) if (user.needs.has(spoiled)) unsound.add(user.name);
  return {
    children: [...library.agents.keys()].filter((name) => !unsound.has(name)),
    offeredSkills: skills.filter((name) => !unsound.has(`/${name}`)),
  };
}
