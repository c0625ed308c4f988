import { Fault } from '../../errors.ts';
import { type ArgumentsOf, CALLS } from '../../library/calls.ts';
import type { CallContext, Produced, Tool } from '../../step/call.ts';
import { Permit } from '../../step/permissions.ts';
import { changeFiles, lastWriteOf } from '../../workspace/change.ts';
import { LARGEST_FILE, MB } from '../../workspace/limits.ts';
import { LINKS_KEPT, linksByOthers } from '../../workspace/links.ts';
import { pathOf } from '../../workspace/paths.ts';
import { readFile, textIn } from '../../workspace/read.ts';
import { noSuchFile } from './missing.ts';

type Edit = ArgumentsOf<'MultiEdit'>['edits'][number];

const BOM = '\uFEFF';
const withCrlf = (text: string) => text.replace(/\r?\n/g, '\r\n');

function applyEdit(text: string, { old_string, new_string, replace_all }: Edit, where: string): string {
  if (!old_string && text) throw new Fault(`${where}: old_string is empty, and the file is not.`);
  if (!old_string) return new_string;
  // A model sees lines without their endings, and types them as \n.
  const isCrlf = text.includes('\r\n') && text.includes(withCrlf(old_string));
  const [from, to] = isCrlf ? [withCrlf(old_string), withCrlf(new_string)] : [old_string, new_string];
  const pieces = text.split(from);
  const found = pieces.length - 1;
  if (!found) throw new Fault(`${where}: old_string was not found. Read the file, and copy it exactly.`);
  if (found > 1 && !replace_all)
    throw new Fault(`${where}: old_string is there ${found} times. Give more of it, or set replace_all.`);
  if (text.length + found * (to.length - from.length) > LARGEST_FILE)
    throw new Fault(`${where}: the file would be over ${LARGEST_FILE / MB} MB.`);
  return pieces.join(to);
}

function edit(given: string, edits: Edit[], call: CallContext): Promise<Produced> {
  const { step } = call;
  const path = pathOf(given);
  return changeFiles(call, [path, edits, lastWriteOf(call, path)], async () => {
    const file = await readFile(step.env, step.job.run, path);
    if (!file && edits[0]!.old_string) throw await noSuchFile(step, new Permit(call, 'Edit'), given);
    const edited = edits.reduce(
      (text, one, at) => applyEdit(text, one, edits.length > 1 ? `${path} is unchanged; edit ${at + 1}` : path),
      file ? textIn(file) : '',
    );
    const mark = file && Buffer.from(BOM).equals(file.bytes.subarray(0, 3)) ? BOM : '';
    const known = file ? linksByOthers(call, file) : [];
    return {
      changes: [{ path, body: Buffer.from(mark + edited), base: file?.version ?? 0 }],
      produced: { value: path, text: `Edited ${path}.`, links: known.slice(0, LINKS_KEPT) },
      known,
    };
  });
}

export const editTool: Tool<ArgumentsOf<'Edit'>> = {
  description: 'Replaces exact text in a file.',
  schema: CALLS.Edit,
  ordered: true,
  run: ({ file_path, ...one }, call) => edit(file_path, [one], call),
};

export const multiEditTool: Tool<ArgumentsOf<'MultiEdit'>> = {
  description: 'Makes all edits or none.',
  schema: CALLS.MultiEdit,
  ordered: true,
  run: ({ file_path, edits }, call) => edit(file_path, edits, call),
};
