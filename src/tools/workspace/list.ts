import { type ArgumentsOf, CALLS } from '../../library/calls.ts';
import type { Tool } from '../../step/call.ts';
import type { StepContext } from '../../step/context.ts';
import type { Listed } from '../../workspace/changes.ts';
import { placeOf, within } from '../../workspace/paths.ts';
import { listFiles } from '../../workspace/read.ts';
import { noSuchFile } from './missing.ts';

/** RE2 is large, and most runs never search. */
export const patterns = () => import('../../workspace/patterns.ts');

/** Each file at or beneath a place, with its path from there. */
export async function filesAt(step: StepContext, given = ''): Promise<(Listed & { rest: string })[]> {
  const place = placeOf(given);
  const files = await listFiles(step.env, step.job.run, place);
  if (place && !files.length) throw await noSuchFile(step, given);
  return files.map((file) => ({ ...file, rest: within(place, file.path) || file.path.split('/').at(-1)! }));
}

export const globTool: Tool<ArgumentsOf<'Glob'>> = {
  description: 'Lists files that match, such as **/*.md.',
  schema: CALLS.Glob,
  ordered: true,
  async run({ pattern, path }, { step }) {
    const matches = (await patterns()).globOf(pattern);
    const files = await filesAt(step, pattern.startsWith('/') ? '' : path);
    return { value: files.filter(({ rest }) => matches(rest)).map((file) => file.path), links: [] };
  },
};

export const lsTool: Tool<ArgumentsOf<'LS'>> = {
  description: 'Lists a folder.',
  schema: CALLS.LS,
  ordered: true,
  async run({ path: place, ignore = [] }, { step }) {
    const { globOf } = await patterns();
    const ignored = ignore.map((pattern) => globOf(pattern, true));
    const entries = (await filesAt(step, place)).flatMap(({ path, rest }) => {
      const [first = ''] = rest.split('/');
      if (ignored.some((matches) => matches(rest) || matches(first))) return [];
      return first === rest ? path : `${path.slice(0, -rest.length)}${first}/`;
    });
    return { value: [...new Set(entries)], links: [] };
  },
};
