import { readAgent } from './agent.ts';
import { GRADER, MAIN, MAIN_AGENT, PROMPT_READER, STOCK_AGENTS } from './built-in.ts';
import type { Agent, Library, Problem, Unloaded } from './definition.ts';
import { BUILT_IN_TOOLS } from './grants.ts';
import { instructionFinder } from './instructions.ts';
import { layOut, MAIN_INSTRUCTIONS, type PlacedSkill, shownPath } from './layout.ts';
import { checkFold } from './check-folds.ts';
import { checkChains, checkChildInputs, checkSkillUse, noteBash } from './links.ts';
import { serverFinder } from './mcp.ts';
import { MODELS, type Models } from './models.ts';
import { agentName, nameAll, type Named } from './names.ts';
import { policyFinder } from './policy.ts';
import { soundReach } from './reach.ts';
import { withinPolicy } from './restrictions.ts';
import { readSkill, skillName } from './skill.ts';
import type { Source } from './source.ts';
import type { Surroundings } from './surroundings.ts';

export interface LoadOptions {
  /** The names of the user's own tools. */
  customTools?: string[];
  models?: Models;
}

const tidy = (files: Map<string, string>) =>
  new Map(
    [...files]
      .map(
        ([path, text]) =>
          [path.replaceAll('\\', '/'), text.replace(/^\uFEFF+/, '').replaceAll(/\r\n?/g, '\n')] as const,
      )
      .toSorted(([a], [b]) => (a < b ? -1 : 1)),
  );

/** As in Claude Code, a skill takes the place of a command of the same name. */
function withoutShadowedCommands(skills: PlacedSkill[]): PlacedSkill[] {
  return skills.filter(({ command, source, stem, team }) => {
    const winner =
      command &&
      skills.find((other) => !other.command && other.team === team && (other.source.data.name ?? other.stem) === stem);
    if (winner) source.warn(1, `This command is not used, as ${winner.source.file} has its name. Rename or delete it.`);
    return !winner;
  });
}

function checkReadable(source: Source): void {
  if (source.failure) return source.error(source.failure.line, source.failure.message);
  const [before = '', ...after] = source.text.split('\uFFFD');
  // A stray one is a typo in the original; many mean another encoding, and a prompt of nonsense.
  const report = after.length > 10 ? source.error : source.warn;
  if (after.length) report(before.split('\n').length, 'Some characters could not be read. Save the file as UTF-8.');
}

const unloaded = (files: Named[], prefix: string): Unloaded[] =>
  files
    .filter(({ loads }) => !loads)
    .map(({ name, team, source }) => ({ name: prefix + name, team, file: source.file }));

/** Files, by their paths within the agents folder, to checked definitions. What is wrong is in `problems`. */
export function loadLibrary(given: Map<string, string>, options: LoadOptions = {}): Library {
  const files = tidy(given);
  const layout = layOut(files);
  const agentFiles = nameAll(layout.agents, agentName);
  const skillFiles = nameAll(withoutShadowedCommands(layout.skills), skillName);
  const names = agentFiles.map(({ name }) => name);
  const teams = [...Map.groupBy(agentFiles, ({ team }) => team)];
  const problems: Problem[] = [];
  const tools = [...BUILT_IN_TOOLS, ...(options.customTools ?? [])];
  const policyFor = policyFinder(layout.settingsFiles, problems, tools);
  const around: Surroundings = {
    agents: new Set([...names, ...STOCK_AGENTS.map(({ name }) => name)]),
    skills: new Set(skillFiles.map(({ name }) => name)),
    teams: new Map(teams.map(([team, members]) => [team, members.map(({ name }) => name)])),
    notes: layout.notes.map(({ stem, team, source }) => ({ name: stem, team, file: source.file })),
    tools,
    policyFor,
    models: options.models ?? MODELS,
    instructionsFor: instructionFinder(layout.instructions, files, policyFor, problems),
    serversFor: serverFinder(layout, problems),
  };

  const read = agentFiles
    .filter(({ loads }) => loads)
    .map((file) => ({ ...readAgent(file, around), source: file.source }));
  const agents = new Map(read.map(({ agent }) => [agent.name, agent]));
  const outer = files.has(MAIN_INSTRUCTIONS)
    ? [{ file: MAIN_INSTRUCTIONS, text: files.get(MAIN_INSTRUCTIONS)!, folder: '' }]
    : [];
  const instructions =
    [instructionFinder(outer, files, policyFor, problems)(''), around.instructionsFor('')]
      .filter(Boolean)
      .join('\n\n') || undefined;
  const policy = policyFor('');
  const unclaimed = [MAIN_AGENT, ...STOCK_AGENTS].filter(({ name }) => !names.includes(name));
  const builtIn = new Map<string, Agent>(
    unclaimed.map((agent) => [
      agent.name,
      withinPolicy({ ...agent, instructions, permissionMode: policy.defaultMode }, policy),
    ]),
  );
  const hosts = new Map([...builtIn, ...agents]);
  const readSkills = skillFiles
    .filter(({ loads }) => loads)
    .map((file) => ({ skill: readSkill(file, around, hosts), source: file.source }));
  const library: Library = {
    agents,
    skills: new Map(readSkills.map(({ skill }) => [skill.name, skill])),
    builtIn,
    rules: policy.shared,
    broken: [...unloaded(agentFiles, ''), ...unloaded(skillFiles, '/')],
    notes: around.notes,
    problems: problems.map((problem) => ({ ...problem, file: shownPath(problem.file) })),
  };

  for (const { source, agent, steps } of read) {
    checkChildInputs(source, steps, agents);
    checkSkillUse(source, agent, library);
    checkFold(source, agent, library);
  }
  checkChains(read, around.teams);
  noteBash([...read, ...readSkills.map(({ skill, source }) => ({ agent: skill.definition, source }))]);
  for (const { source } of [...layout.agents, ...layout.skills]) {
    checkReadable(source);
    library.problems.push(...source.problems.toSorted((a, b) => a.line - b.line));
  }

  for (const { source } of layout.notes.filter((note) => !note.source.text.trim())) {
    source.warn(1, 'The file is empty. Write an agent in it, or delete it.');
    library.problems.push(...source.problems);
  }

  for (const agent of [GRADER, PROMPT_READER]) builtIn.set(agent.name, agent);
  const { children, offeredSkills } = soundReach(library);
  const stock = STOCK_AGENTS.flatMap(({ name }) => builtIn.get(name) ?? []);
  for (const agent of stock) builtIn.set(agent.name, { ...agent, offeredSkills });
  const main = builtIn.get(MAIN);
  children.push(...stock.map(({ name }) => name));
  if (main) builtIn.set(MAIN, withinPolicy({ ...main, children, offeredSkills }, policy));
  return library;
}
