// A skill written for Claude Code tells its model to Read the files beside it.
import { dirname, normalize } from 'node:path/posix';
import { textOf } from '../json.ts';
import type { Skill } from '../library/definition.ts';
import { ownSkill, preloadedSkills, skillNamed, skillsFor } from '../library/reach.ts';
import { callsIn } from '../step/by-model.ts';
import type { StepContext } from '../step/context.ts';

export interface SkillFile {
  skill: Skill;
  /** Its path within the skill's folder. */
  name: string;
}

/** The skills that a model has called for in these turns. */
export const skillsCalled = ({ library, frame, journal }: StepContext, turns = journal.turns): Skill[] =>
  callsIn(turns)
    .flat()
    .flatMap(
      ({ tool, args }) => (tool === 'Skill' && skillNamed(library, frame.agent, textOf(args.skill ?? ''))) || [],
    );

/** The file at this path in a skill's folder. A path that leaves the folder out must fit just one skill that is in use. */
export function skillFileAt(step: StepContext, asked: string): SkillFile | undefined {
  const {
    library,
    frame: { agent },
  } = step;
  const path = `/${normalize(asked.replaceAll('\\', '/'))}`;
  const inUse = new Set(
    [ownSkill(library, agent), ...preloadedSkills(library, agent), ...skillsCalled(step)].filter((one) => !!one),
  );
  for (const skill of [...inUse, ...skillsFor(library, agent)]) {
    const name = Object.keys(skill.files).find((one) => path.endsWith(`/${dirname(skill.file)}/${one}`));
    if (name) return { skill, name };
  }
  const [only, ...others] = [...inUse].filter(({ files }) => Object.hasOwn(files, path.slice(1)));
  return only && !others.length ? { skill: only, name: path.slice(1) } : undefined;
}
