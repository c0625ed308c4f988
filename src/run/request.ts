// What a caller may send to start or steer a run, through any door.
import * as z from 'zod';
import { isObject, type Json } from '../json.ts';
import { Destinations, Limits, TimeZone } from '../library/schemas.ts';
import { LONGEST_ANSWER, LONGEST_PROMPT } from './sizes.ts';

const Upload = z.union([z.string(), z.strictObject({ base64: z.base64() })], 'give text, or {base64}');

/** As `z.record`, which drops a key named `__proto__`. */
function recordOf<Value>(member: z.ZodType<Value>) {
  const { $schema: _dialect, ...additionalProperties } = z.toJSONSchema(member);
  const checked = z.unknown().superRefine((record, context) => {
    if (!isObject(record)) return context.addIssue('expected an object');
    for (const [key, value] of Object.entries(record))
      for (const { message } of member.safeParse(value).error?.issues ?? [])
        context.addIssue({ code: 'custom', path: [key], message });
  });
  return checked.meta({ type: 'object', additionalProperties }) as z.ZodType<Record<string, Value>>;
}

export const NewRun = z.strictObject({
  agent: z.string().max(300).optional().describe('An agent, or /skill. Without it, `main` picks one for the prompt'),
  prompt: z.string().max(LONGEST_PROMPT).optional(),
  input: recordOf(z.unknown() as z.ZodType<Json>)
    .optional()
    .describe("The agent's declared input"),
  limits: Limits.optional(),
  deliver: z
    .union([z.boolean(), Destinations], 'give true, or a list such as [{"slack": "C0123"}, {"webhook": "SECRET_NAME"}]')
    .optional()
    .describe("True sends the report to the agent's own `deliver` list. A list in that form sends it there instead"),
  fold: z.array(z.string()).max(100).optional().describe('Sub-agents whose callers do their work themselves'),
  files: recordOf(Upload).optional().describe('The workspace to start with, by path'),
  timezone: TimeZone.optional().describe(
    'The zone in which agents are told the date, such as Asia/Tokyo. UTC by default',
  ),
  unattended: z
    .boolean()
    .optional()
    .describe('Wait for nobody: a question takes its default or fails, and an approval is denied'),
  trial: z
    .boolean()
    .optional()
    .describe('Use neither the cache nor the memory of seen items, and never be the latest report'),
});

export type NewRun = z.infer<typeof NewRun>;

export const NewAnswer = z.strictObject({
  question: z.string().describe("The question's id"),
  answer: z.string().max(LONGEST_ANSWER).describe('For an approval, yes or no'),
});

export const NewMessage = z.strictObject({ text: z.string().trim().min(1).max(LONGEST_ANSWER) });
