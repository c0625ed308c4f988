// The arguments of the built-in tools, for models and for `steps` alike. Descriptions are all the manual a model gets.
import * as z from 'zod';

const count = z.int().min(0);
const texts = z.union([z.string(), z.array(z.string())]);
const as = z.string().optional().describe('Name to store the result under');
const each = z.string().optional().describe('Name of a stored list: one call per item, in parallel, with {{ item }}');
const replaces = z.string().optional().describe('Name of a failed call whose work this does another way');
const edit = { old_string: z.string(), new_string: z.string(), replace_all: z.boolean().optional() };

export const CALLS = {
  Agent: z.strictObject({
    subagent_type: z.string(),
    prompt: z.string().optional().describe('May include stored results: {{ name }}'),
    input: z.record(z.string(), z.unknown()).optional().describe("The child's declared input; strings are templates"),
    description: z.string().optional().describe('A label of a few words'),
    model: z.string().optional(),
    run_in_background: z.boolean().optional().describe('Go on at once; the result arrives later'),
    each,
    replaces,
    as,
  }),
  WebFetch: z.strictObject({
    url: z.string(),
    prompt: z.string().optional().describe('Ignored: the whole document is stored'),
    expect: z.literal('feed').optional().describe('Fail unless it is a feed'),
    each,
    replaces,
    as,
  }),
  WebSearch: z.strictObject({
    query: z.string().trim().min(1).max(2000),
    allowed_domains: z.array(z.string()).optional(),
    blocked_domains: z.array(z.string()).optional(),
    as,
  }),
  Select: z.strictObject({
    from: texts.describe('Names of stored lists'),
    match: texts.optional().describe('Any of these words in title or description'),
    where: z
      .record(z.string(), z.unknown())
      .optional()
      .describe('{field: value}, [values] or {gte|gt|lte|lt|ne: value}'),
    since: z.string().optional().describe('Published within, e.g. 3d'),
    limit_each: count.optional().describe('At most this many from each list'),
    pick: z.array(count).optional().describe('Positions, from 0'),
    unique: z.string().optional().describe('Drop repeats of this field, e.g. link'),
    unseen: z.boolean().optional().describe('Drop items that earlier runs saw'),
    sort: z.string().optional().describe('A field; -field descends'),
    limit: count.optional(),
    as,
  }),
  Return: z
    .strictObject({
      value: z.string().optional().describe('Name of a stored result'),
      template: z.string().optional().describe('Liquid over stored results; values are escaped for Markdown'),
    })
    .refine(({ value, template }) => (value === undefined) !== (template === undefined), 'give value or template'),
  Read: z.strictObject({
    file_path: z.string().describe("A stored result's name, or a workspace file"),
    offset: count.optional(),
    limit: count.optional(),
    as,
  }),
  Write: z
    .strictObject({
      file_path: z.string(),
      content: z.string().optional().describe('Written exactly as given'),
      value: z.string().optional().describe('Name of a stored result to write instead'),
      append: z.boolean().optional(),
    })
    .refine(({ content, value }) => (content === undefined) !== (value === undefined), 'give content or value'),
  Edit: z.strictObject({ file_path: z.string(), ...edit }),
  MultiEdit: z.strictObject({ file_path: z.string(), edits: z.array(z.strictObject(edit)).min(1) }),
  Glob: z.strictObject({ pattern: z.string(), path: z.string().optional(), as }),
  Grep: z.strictObject({
    pattern: z.string().describe('A regular expression'),
    path: z.string().optional(),
    glob: z.string().optional(),
    type: z.string().optional().describe('A file extension'),
    output_mode: z.enum(['content', 'files_with_matches', 'count']).optional(),
    '-i': z.boolean().optional(),
    '-n': z.boolean().optional(),
    '-A': count.optional(),
    '-B': count.optional(),
    '-C': count.optional(),
    multiline: z.boolean().optional(),
    head_limit: count.optional(),
    as,
  }),
  LS: z.strictObject({ path: z.string().optional(), ignore: z.array(z.string()).optional(), as }),
  Bash: z.strictObject({
    command: z.string(),
    description: z.string().optional(),
    timeout: count.optional().describe('Milliseconds'),
    as,
  }),
  Skill: z.strictObject({
    skill: z.string(),
    args: z.string().optional(),
    file: z.string().optional().describe('One of its bundled files, to read instead'),
    as,
  }),
  AskUserQuestion: z.strictObject({
    questions: z
      .array(
        z.strictObject({
          question: z.string(),
          header: z.string().optional(),
          options: z.array(z.strictObject({ label: z.string(), description: z.string().optional() })).optional(),
          multiSelect: z.boolean().optional(),
          default: z.string().optional().describe('Taken if nobody answers; without one the call then fails'),
        }),
      )
      .min(1)
      .max(4),
    as,
  }),
};

export type BuiltInTool = keyof typeof CALLS;
export type ArgumentsOf<Name extends BuiltInTool> = z.infer<(typeof CALLS)[Name]>;

export const WORKSPACE_TOOLS = ['Read', 'Write', 'Edit', 'MultiEdit', 'Glob', 'Grep', 'LS'];
