import { dirname, join, normalize } from 'node:path/posix';
import { Fault } from '../errors.ts';
import { type ArgumentsOf, CALLS } from '../library/calls.ts';
import type { Agent, Library, Skill } from '../library/definition.ts';
import { skillText } from '../library/expand.ts';
import { NOT_LOADED, projectPathsOf } from '../library/layout.ts';
import { forbidding } from '../library/matching.ts';
import { shortName } from '../library/names.ts';
import { suggestion } from '../library/nearest.ts';
import { skillNamed, skillsFor } from '../library/reach.ts';
import { laneAt } from '../reuse/lanes.ts';
import { rulesFor } from '../step/bounds.ts';
import type { CallContext, Produced, Tool } from '../step/call.ts';
import { runChildren } from '../step/children.ts';
import { Permit } from '../step/permissions.ts';
import { fillInput } from '../values/fields.ts';
import { gatherOne } from './agent-results.ts';
import { refusalAtDepth } from './agent.ts';
import type { SkillFile } from './skill-files.ts';

/** A longer file is previewed like any result. */
const LONGEST_SHOWN = 40_000;

export const describeSkills = (library: Library, agent: Agent): string =>
  skillsFor(library, agent)
    .map(({ name, description }) => `- ${name}: ${description.replace(/\s+/g, ' ')}`)
    .join('\n');

/** A skill's files are its own, so a pattern that grants an agent some of the workspace does not keep them from it. */
export function readBundled({ skill, name }: SkillFile, call: CallContext): string {
  const permit = new Permit(call, 'Read', forbidding(rulesFor(call.step)));
  permit.require('read', projectPathsOf(join(dirname(skill.file), name)));
  if (skill.files[name] === NOT_LOADED) throw new Fault(`${name}: ${NOT_LOADED}`);
  return skill.files[name]!;
}

function bundledFile(skill: Skill, asked: string, call: CallContext): Produced {
  const { name, file, files } = skill;
  const path = normalize(asked).replace(`${dirname(file)}/`, '');
  if (!Object.hasOwn(files, path))
    throw new Fault(`${name} has no file "${asked}". ${suggestion(path, Object.keys(files))}`);
  const value = readBundled({ skill, name: path }, call);
  return { value, ...(value.length <= LONGEST_SHOWN && { text: value }) };
}

async function fork({ definition: agent, agent: host }: Skill, prompt: string, call: CallContext): Promise<Produced> {
  if (host) new Permit(call, 'Agent').require('agent', [host, shortName(host)]);
  const refusal = refusalAtDepth(call, agent.name);
  if (refusal) return refusal;
  const request = () => ({
    agent,
    orders: [{ task: { prompt, input: fillInput(agent.input, {}) }, lane: laneAt(call.step) }],
  });
  return gatherOne(call, await runChildren(call, request));
}

export const skillTool: Tool<ArgumentsOf<'Skill'>> = {
  description: "Loads a skill's instructions for you to follow, or runs it and gives its answer. Skills:",
  schema: CALLS.Skill,
  run({ skill: asked, args = '', file }, call) {
    const { library, frame, job } = call.step;
    const skill = skillNamed(library, frame.agent, asked);
    const name = skill?.name ?? asked.replace(/^\//, '');
    const isCarried = frame.agent.preloadedSkills.includes(name) || frame.agent.name === `/${name}`;
    if (!(isCarried && file))
      new Permit(call, 'Skill').require(
        'skill',
        [name, shortName(name)].map((one) => `${one} ${args}`.trim()),
      );
    if (!skill) {
      const offered = skillsFor(library, frame.agent).map(({ name }) => name);
      throw new Fault(`You have no skill "${asked}". ${suggestion(asked, offered)}`);
    }
    if (file) return bundledFile(skill, file, call);
    if (skill.fork && skillsFor(library, frame.agent).includes(skill)) return fork(skill, args, call);
    const text = skillText(skill, args, { runId: job.run, effort: frame.agent.effort });
    // A stored result vouches for its links, so it leaves out a model's own arguments.
    return { value: call.lenient ? skill.body : text, text };
  },
};
