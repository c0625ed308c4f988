import { type ArgumentsOf, CALLS } from '../library/calls.ts';
import type { Tool } from '../step/call.ts';
import { resolve } from '../values/names.ts';
import { renderReport } from '../values/template.ts';

export const returnTool: Tool<ArgumentsOf<'Return'>> = {
  description: 'Finishes with a stored result or a template, after the other calls of the reply, unless one fails.',
  schema: CALLS.Return,
  names: ['value'],
  templates: ['template'],
  run: ({ value, template }, { scope }) => ({
    value: value === undefined ? renderReport(template ?? '', scope) : resolve(value, scope),
    text: 'Received.',
  }),
};
