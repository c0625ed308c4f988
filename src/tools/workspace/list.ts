import { count } from '../../format.ts';
import { type ArgumentsOf, CALLS } from '../../library/calls.ts';
import type { Tool } from '../../step/call.ts';
import type { StepContext } from '../../step/context.ts';
import { Permit } from '../../step/permissions.ts';
import { placeOf, within } from '../../workspace/paths.ts';
import { listFiles } from '../../workspace/read.ts';
import { noSuchFile } from './missing.ts';

/** RE2 is large, and most runs never search. */
export const patterns = () => import('../../workspace/patterns.ts');

export const leftOut = (hidden: number): string =>
  hidden ? `Permission rules keep ${count(hidden, 'file')} out of this.` : '';

/** Each file at or beneath a place that may be read, with its path from there, and a note of any others. */
export async function filesAt(step: StepContext, permit: Permit, given = '') {
  const place = placeOf(given);
  const all = await listFiles(step.env, step.job.run, place);
  const shown = all.filter(permit.shows);
  if (place && !shown.length && all.length) permit.obey(permit.verdictOn('read', [all[0]!.path]), 'read', place);
  if (place && !shown.length) throw await noSuchFile(step, permit, given);
  const files = shown.map((file) => ({ ...file, rest: within(place, file.path) || file.path.split('/').at(-1)! }));
  return { files, note: leftOut(all.length - shown.length) };
}

export const globTool: Tool<ArgumentsOf<'Glob'>> = {
  description: 'Lists files that match, such as **/*.md.',
  schema: CALLS.Glob,
  ordered: true,
  async run({ pattern, path }, call) {
    const matches = (await patterns()).globOf(pattern);
    const { files, note } = await filesAt(call.step, new Permit(call, 'Glob'), pattern.startsWith('/') ? '' : path);
    return {
      value: files.filter(({ rest }) => matches(rest)).map((file) => file.path),
      links: [],
      ...(note && { note }),
    };
  },
};

export const lsTool: Tool<ArgumentsOf<'LS'>> = {
  description: 'Lists a folder.',
  schema: CALLS.LS,
  ordered: true,
  async run({ path: place, ignore = [] }, call) {
    const { globOf } = await patterns();
    const ignored = ignore.map((pattern) => globOf(pattern, true));
    const { files, note } = await filesAt(call.step, new Permit(call, 'LS'), place);
    const entries = files.flatMap(({ path, rest }) => {
      const [first = ''] = rest.split('/');
      if (ignored.some((matches) => matches(rest) || matches(first))) return [];
      return first === rest ? path : `${path.slice(0, -rest.length)}${first}/`;
    });
    return { value: [...new Set(entries)], links: [], ...(note && { note }) };
  },
};
