import { hashOf } from '../../hash.ts';
import type { Json } from '../../json.ts';
import { type ArgumentsOf, CALLS } from '../../library/calls.ts';
import type { Tool } from '../../step/call.ts';
import { resolve } from '../../values/names.ts';
import { changeFiles, lastWriteOf } from '../../workspace/change.ts';
import { pathOf } from '../../workspace/paths.ts';

/** Appended values make JSON Lines. */
const written = (value: Json, append: boolean | undefined) =>
  typeof value === 'string' ? value : `${JSON.stringify(value, null, append ? 0 : 2)}\n`;

export const writeTool: Tool<ArgumentsOf<'Write'>> = {
  description: "Writes a file in the run's shared workspace.",
  schema: CALLS.Write,
  names: ['value'],
  ordered: true,
  run({ file_path, content, value, append }, call) {
    const path = pathOf(file_path);
    const text = content ?? written(resolve(value!, call.scope), append);
    const identity = [path, hashOf(text), append, lastWriteOf(call, path)];
    return changeFiles(call, identity, () => {
      const body = Buffer.from(text);
      const wrote = append ? undefined : hashOf(JSON.stringify(identity));
      const told = `${append ? 'Appended' : 'Wrote'} ${body.length} bytes to ${path}.`;
      return { changes: [{ path, body, append }], produced: { value: path, text: told, links: [], wrote } };
    });
  },
};
