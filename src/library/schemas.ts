// The forms that frontmatter fields take. A description completes the sentence "Write …".
import { Cron } from 'croner';
import * as z from 'zod';
import { messageOf } from '../errors.ts';
import { isObject } from '../json.ts';

const scalar = z.union([z.string(), z.number(), z.boolean()], 'expected text');
const listed = (value: unknown) => (Array.isArray(value) ? value : [value]);
const unquoted = (value: unknown) => (typeof value === 'string' && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value);

export const Text = scalar.transform((value) => String(value).trim()).describe('it in quotes');

export const Flag = z.preprocess((value) => String(value), z.stringbool('expected true or false'));

export const Count = z.preprocess(unquoted, z.int().min(1)).describe('a whole number, 1 or more');

/** A list, or text split at commas and spaces. Brackets keep `Agent(a, b)` whole, even where YAML has cut it in two. */
export const Names = z
  .preprocess(listed, z.array(scalar.nullable()))
  .transform((parts) => parts.join(',').match(/[^\s,;、，()"'[\]]+(?: ?\((?:[^()]|\([^()]*\))*\)?)?/g) ?? [])
  .describe('names with commas between them, or a list');

export const Paths = z
  .preprocess((value) => (typeof value === 'string' ? value.split(',') : value), z.array(z.string().trim().min(1)))
  .describe('a list of file names');

export const Effort = z.preprocess(
  (value) => String(value).toLowerCase(),
  z.enum(['low', 'medium', 'high', 'xhigh', 'max']),
);

export const PermissionMode = z.preprocess(
  (value) => (value === 'manual' ? 'default' : value),
  z.enum(['default', 'acceptEdits', 'auto', 'dontAsk', 'bypassPermissions', 'plan']),
);

export const Experimental = z.object({ cacheTtl: z.enum(['5m', '1h']).optional() });

const JsonFields = z.record(z.string(), z.json(), 'expected named fields');

/** `topic: string` is short for `topic: {type: string}`. */
export const Fields = z
  .record(
    z.string(),
    z.preprocess((value) => (typeof value === 'string' ? { type: value } : value), JsonFields),
  )
  .describe('each field with its JSON Schema, such as "topic: { type: string }"');

const Amount = z.preprocess(unquoted, z.number().positive());

export const Limits = z
  .strictObject({
    depth: Count,
    nodes: Count,
    fetches: z.int().min(0),
    concurrency: Count,
    budget: Amount,
    minutes: Amount,
  })
  .partial()
  .describe('numbers for any of depth, nodes, fetches, concurrency, budget (US dollars) and minutes');

function cronProblem(cron: string, timezone: string): string | undefined {
  if (!cron.startsWith('@') && cron.split(/\s+/).length !== 5) return 'expected minute, hour, day, month and weekday';
  try {
    return new Cron(cron, { timezone }).nextRun() ? undefined : 'that day never comes';
  } catch (error) {
    return messageOf(error).replace('CronPattern: ', '');
  }
}

/** Abbreviations are refused, as `BST` would be Bangladesh and `EST` Panama. */
function isTimeZone(timeZone: string): boolean {
  if (!/^UTC$|^[a-z]+\/[a-z]/i.test(timeZone)) return false;
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

export const TimeZone = z
  .string()
  .refine(isTimeZone, { error: 'not a time zone such as Europe/London or UTC', abort: true });

const Schedule = z
  .strictObject({
    cron: z.string().trim(),
    timezone: TimeZone.default('UTC'),
    prompt: z.string().optional(),
    input: JsonFields.optional(),
  })
  .superRefine(({ cron, timezone }, context) => {
    const message = cronProblem(cron, timezone);
    if (message) context.addIssue({ code: 'custom', path: ['cron'], message });
  });

export const Schedules = z
  .preprocess((value) => listed(value).map((one) => (typeof one === 'string' ? { cron: one } : one)), z.array(Schedule))
  .describe('{ cron: "0 7 * * 1-5", timezone: Europe/Paris }, with prompt or input if it needs them');

const Destination = z
  .partialRecord(
    z.enum(['slack', 'discord', 'line', 'telegram', 'webhook']),
    z.union([z.string().min(1), z.int()], 'expected an id'),
  )
  .refine(({ webhook }) => webhook === undefined || /^[A-Za-z_]\w*$/.test(String(webhook)), {
    error: 'a webhook takes the name of the secret that holds its address, not the address',
  })
  .transform((entry) => Object.entries(entry).map(([channel, to]) => ({ channel, to: String(to) })));

export const Destinations = z
  .preprocess(listed, z.array(Destination))
  .transform((entries) => entries.flat())
  .describe('a list such as [{ slack: C0123 }, { webhook: SECRET_NAME }]; discord, line and telegram also work');

const McpConfig = z.object({
  type: z.string().optional(),
  url: z.string().optional(),
  headers: z.record(z.string(), z.string()).default({}),
});

/** The API allows few characters in a tool's name. */
export const asToolName = (name: string): string => name.replaceAll(/[^\w*-]/g, '_');

/** A server that is only named has a null configuration. */
export const McpServers = z
  .preprocess(
    (value) => Object.assign({}, ...listed(value).map((one) => (isObject(one) ? one : { [String(one)]: null }))),
    z.record(z.string(), McpConfig.nullable()),
  )
  .transform((servers) => Object.fromEntries(Object.entries(servers).map(([name, one]) => [asToolName(name), one])))
  .describe('a list of "name: { type: http, url: https://… }"');
