import { count } from '../../format.ts';
import { type ArgumentsOf, CALLS } from '../../library/calls.ts';
import type { CallContext, Produced, Tool } from '../../step/call.ts';
import type { StepContext } from '../../step/context.ts';
import { Permit } from '../../step/permissions.ts';
import { placeOf, within } from '../../workspace/paths.ts';
import { listFiles } from '../../workspace/read.ts';
import { noSuchFile } from './missing.ts';

/** RE2 is large, and most runs never search. */
export const patterns = () => import('../../workspace/patterns.ts');

/** Tells the model, the receipt and, where no model reads the result, the report that rules kept these files from a tool. */
export function leftOut(
  tool: string,
  call: CallContext,
  hidden: { path: string }[],
): Pick<Produced, 'note' | 'notes' | 'footnotes'> {
  if (!hidden.length) return {};
  const permit = new Permit(call, tool);
  const byCause = Map.groupBy(hidden, ({ path }) => permit.verdictOn('read', [path])!.why);
  const notes = Array.from(
    byCause,
    ([why, files]) => `${tool} left out ${count(files.length, 'file')}: reading is ${why}.`,
  );
  const note = `Permission rules keep ${count(hidden.length, 'file')} out of this.`;
  return { note, notes, ...(!call.lenient && { footnotes: notes }) };
}

/** Each file at or beneath a place that `isWanted`, with its path from there. Those that may not be read are `hidden`. */
export async function filesAt(
  step: StepContext,
  permit: Permit,
  given: string | undefined,
  isWanted: (file: { path: string; rest: string }) => boolean,
) {
  const place = placeOf(given ?? '');
  const all = await listFiles(step.env, step.job.run, place);
  if (place && !all.some(permit.shows)) {
    if (all.length) permit.obey(permit.verdictOn('read', [all[0]!.path]), 'read', place);
    throw await noSuchFile(step, permit, given!);
  }
  const placed = all.map((file) => ({ ...file, rest: within(place, file.path) || file.path.split('/').at(-1)! }));
  const { files = [], hidden = [] } = Object.groupBy(placed.filter(isWanted), (file) =>
    permit.shows(file) ? 'files' : 'hidden',
  );
  return { files, hidden };
}

export const globTool: Tool<ArgumentsOf<'Glob'>> = {
  description: 'Lists files that match, such as **/*.md.',
  schema: CALLS.Glob,
  ordered: true,
  async run({ pattern, path }, call) {
    const matches = (await patterns()).globOf(pattern);
    const place = pattern.startsWith('/') ? '' : path;
    const { files, hidden } = await filesAt(call.step, new Permit(call, 'Glob'), place, ({ rest }) => matches(rest));
    return { value: files.map((file) => file.path), links: [], ...leftOut('Glob', call, hidden) };
  },
};

export const lsTool: Tool<ArgumentsOf<'LS'>> = {
  description: 'Lists a folder.',
  schema: CALLS.LS,
  ordered: true,
  async run({ path: place, ignore = [] }, call) {
    const { globOf } = await patterns();
    const ignored = ignore.map((pattern) => globOf(pattern, true));
    const firstOf = (rest: string) => rest.split('/')[0]!;
    const { files, hidden } = await filesAt(
      call.step,
      new Permit(call, 'LS'),
      place,
      ({ rest }) => !ignored.some((matches) => matches(rest) || matches(firstOf(rest))),
    );
    const entries = files.map(({ path, rest }) =>
      rest.includes('/') ? `${path.slice(0, -rest.length)}${firstOf(rest)}/` : path,
    );
    return { value: [...new Set(entries)], links: [], ...leftOut('LS', call, hidden) };
  },
};
