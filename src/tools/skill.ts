import { dirname, normalize } from 'node:path/posix';
import { Fault } from '../errors.ts';
import { type ArgumentsOf, CALLS } from '../library/calls.ts';
import type { Agent, Library, Skill } from '../library/definition.ts';
import { skillText } from '../library/expand.ts';
import { suggestion } from '../library/nearest.ts';
import { skillNamed, skillsFor } from '../library/reach.ts';
import type { CallContext, Produced, Tool } from '../step/call.ts';
import { runChildren } from '../step/children.ts';
import { fillInput } from '../values/fields.ts';
import { gatherOne } from './agent-results.ts';
import { refusalAtDepth } from './agent.ts';

/** A longer file is previewed like any result. */
const LONGEST_SHOWN = 40_000;

export const describeSkills = (library: Library, agent: Agent): string =>
  skillsFor(library, agent)
    .map(({ name, description }) => `- ${name}: ${description.replace(/\s+/g, ' ')}`)
    .join('\n');

function bundledFile({ name, file, files }: Skill, asked: string): Produced {
  const path = normalize(asked).replace(`${dirname(file)}/`, '');
  const value = Object.hasOwn(files, path) ? files[path] : undefined;
  if (value === undefined) throw new Fault(`${name} has no file "${asked}". ${suggestion(path, Object.keys(files))}`);
  return { value, ...(value.length <= LONGEST_SHOWN && { text: value }) };
}

async function fork({ definition: agent }: Skill, prompt: string, call: CallContext): Promise<Produced> {
  const refusal = refusalAtDepth(call, agent.name);
  if (refusal) return refusal;
  const request = () => ({ agent, orders: [{ task: { prompt, input: fillInput(agent.input, {}) } }] });
  return gatherOne(call, await runChildren(call, request));
}

export const skillTool: Tool<ArgumentsOf<'Skill'>> = {
  description: "Loads a skill's instructions for you to follow, or runs it and gives its answer. Skills:",
  schema: CALLS.Skill,
  run({ skill: asked, args = '', file }, call) {
    const { library, frame, job } = call.step;
    const skill = skillNamed(library, frame.agent, asked);
    if (!skill) {
      const offered = skillsFor(library, frame.agent).map(({ name }) => name);
      throw new Fault(`You have no skill "${asked}". ${suggestion(asked, offered)}`);
    }
    if (file) return bundledFile(skill, file);
    if (skill.fork && skillsFor(library, frame.agent).includes(skill)) return fork(skill, args, call);
    const text = skillText(skill, args, { runId: job.run, effort: frame.agent.effort });
    // A stored result vouches for its links, so it leaves out a model's own arguments.
    return { value: call.lenient ? skill.body : text, text };
  },
};
