import { type ArgumentsOf, CALLS } from '../../library/calls.ts';
import type { Tool } from '../../step/call.ts';
import { resolve } from '../../values/names.ts';
import { readPart } from '../../values/preview.ts';
import { readLeftover } from '../leftovers.ts';

export const readTool: Tool<ArgumentsOf<'Read'>> = {
  description: 'Shows lines or items of a stored result or a file, and stores it whole.',
  schema: CALLS.Read,
  names: ['file_path'],
  async run({ file_path: path, offset, limit }, { step, scope, lenient }) {
    const value = (await readLeftover(step, path)) ?? resolve(path, scope);
    return { value, ...(lenient && { text: readPart(path, value, { offset, limit }) }) };
  },
};
