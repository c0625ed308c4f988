// What a caller may send to start or steer a run, through any door.
import * as z from 'zod';
import type { Json } from '../json.ts';
import { Destinations, Limits, TimeZone } from '../library/schemas.ts';

export const LARGEST_BODY_MB = 20;
const LONGEST_PROMPT = 1_000_000;
export const LONGEST_ANSWER = 100_000;

const Upload = z.union([z.string(), z.strictObject({ base64: z.base64() })], 'give text, or {base64}');

export const NewRun = z.strictObject({
  agent: z.string().max(300).optional().describe('An agent, or /skill. Without it, `main` picks one for the prompt'),
  prompt: z.string().max(LONGEST_PROMPT).optional(),
  input: z
    .record(z.string(), z.unknown() as z.ZodType<Json>)
    .optional()
    .describe("The agent's declared input"),
  limits: Limits.optional(),
  deliver: z
    .union([z.boolean(), Destinations], 'give true, or a list such as [{"slack": "C0123"}, {"webhook": "SECRET_NAME"}]')
    .optional()
    .describe("True sends the report to the agent's own `deliver` list. A list in that form sends it there instead"),
  fold: z.array(z.string()).max(100).optional().describe('Sub-agents whose callers do their work themselves'),
  files: z.record(z.string(), Upload).optional().describe('The workspace to start with, by path'),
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
