// What a cases file may hold.
import * as z from 'zod';
import type { Json } from '../../json.ts';
import { Limits } from '../../library/schemas.ts';
import { NewMessage, NewRun } from '../../run/request.ts';

const Text = z.string('give text, in quotes if it holds ": " or starts with a symbol').trim().min(1, 'give some text');
const Names = z.preprocess(
  (value) => (typeof value === 'string' ? value.split(',') : value),
  z.array(Text, 'give a list, such as [a, b]'),
);
const Values = z.record(z.string(), z.unknown() as z.ZodType<Json>, 'give "name: value" pairs');
const Ceiling = z.number('give a plain number, such as 6 or 0.05').min(0, 'give a number that is not negative');
const turn = z.int('give the number of a turn, from 1').min(1, 'count turns from 1').optional();
const call = { with: Values.optional(), by: Text.optional(), status: z.enum(['done', 'failed', 'any']).optional() };

/** By the key that names each kind. */
export const CHECKS = {
  contains: z.strictObject({ contains: Text, turn }),
  lacks: z.strictObject({ lacks: Text, turn }),
  matches: z.strictObject({ matches: Text, turn }),
  notMatches: z.strictObject({ notMatches: Text, turn }),
  called: z.strictObject({ called: Text, ...call }),
  notCalled: z.strictObject({ notCalled: Text, ...call }),
  ran: z.strictObject({ ran: Text }),
  notRan: z.strictObject({ notRan: Text }),
  schema: z.strictObject({ schema: Values }),
  maxCalls: z.strictObject({ maxCalls: Ceiling }),
  maxCost: z.strictObject({ maxCost: Ceiling }),
  maxSeconds: z.strictObject({ maxSeconds: Ceiling }),
  rubric: z.strictObject({ rubric: Text }),
  ends: z.strictObject({ ends: z.enum(['done', 'partial', 'failed']) }),
};

export type Check = z.infer<(typeof CHECKS)[keyof typeof CHECKS]>;

const shared = {
  agent: Text.optional(),
  input: Values.optional(),
  files: NewRun.shape.files,
  answers: z.record(Text, Text, 'give "words in the question: the answer" pairs').optional(),
  approve: z.union([z.boolean(), Names], 'give a list of tools, or true').optional(),
  limits: Limits.optional(),
};

const list = (noun: string) =>
  z.array(z.unknown(), `give a list, with "- " before each ${noun}`).min(1, `give at least one ${noun}`);

export const WrittenCase = z.strictObject(
  {
    id: Text.regex(/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,99}$/u, 'use up to 100 letters, digits, ".", "_" and "-"'),
    tags: Names.default([]),
    prompt: Text.pipe(NewRun.shape.prompt.unwrap()).optional(),
    turns: z.array(Text.pipe(NewMessage.shape.text), 'give a list of what the person says').min(1).optional(),
    checks: list('check'),
    ...shared,
  },
  'give "id:", "prompt:" and "checks:"',
);

export const CasesFile = z.strictObject({ ...shared, cases: list('case') }, 'start the list of cases with "cases:"');

export interface Case extends Omit<z.infer<typeof WrittenCase>, 'prompt'> {
  agent: string;
  /** At least one, which is empty for an agent that needs no prompt. */
  turns: string[];
  checks: Check[];
  limits: z.infer<typeof Limits> & { budget: number };
}
