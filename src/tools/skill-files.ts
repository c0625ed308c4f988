// A skill written for Claude Code tells its model to Read the files beside it.
import { dirname, normalize } from 'node:path/posix';
import { textOf } from '../json.ts';
import { ownSkill, preloadedSkills, skillNamed, skillsFor } from '../library/reach.ts';
import { callsIn } from '../step/by-model.ts';
import type { StepContext } from '../step/context.ts';

/** The file at this path in a skill's folder. A path that leaves the folder out must fit just one skill that is in use. */
export function skillFileAt({ library, frame: { agent }, journal }: StepContext, asked: string): string | undefined {
  const path = `/${normalize(asked.replaceAll('\\', '/'))}`;
  const loaded = callsIn(journal.turns)
    .flat()
    .flatMap(({ tool, args }) => (tool === 'Skill' ? skillNamed(library, agent, textOf(args.skill ?? '')) : []));
  const inUse = new Set(
    [ownSkill(library, agent), ...preloadedSkills(library, agent), ...loaded].filter((one) => !!one),
  );
  for (const { file, files } of [...inUse, ...skillsFor(library, agent)]) {
    const name = Object.keys(files).find((one) => path.endsWith(`/${dirname(file)}/${one}`));
    if (name) return files[name];
  }
  const [only, ...others] = [...inUse].filter(({ files }) => Object.hasOwn(files, path.slice(1)));
  return others.length ? undefined : only?.files[path.slice(1)];
}
