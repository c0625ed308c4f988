// A run as the HTTP API shows it. The types in views.ts and the OpenAPI document both come from these.
import * as z from 'zod';
import type { Json } from '../json.ts';

const json = z.unknown() as z.ZodType<Json>;
const time = z.number().describe('Milliseconds since 1970');
const idleMs = z.number().describe('The time between its rounds, which is no part of its length');
const texts = z.array(z.string());

export const Usage = z
  .object({
    calls: z.number(),
    inputTokens: z.number().describe('All input, cache reads and writes included'),
    outputTokens: z.number(),
    cacheReadTokens: z.number(),
    cacheWriteTokens: z.number(),
    searches: z.number(),
    usd: z.number(),
  })
  .meta({ id: 'Usage' });

export const Receipt = z
  .object({
    calls: z.number(),
    failedCalls: z.number(),
    filesWritten: texts.describe('The first 20'),
    pagesFetched: z.number(),
    unverifiedLinks: texts.describe('The first 20'),
    notes: texts.describe('Such as a missing tool, a fallback model, or being cut short'),
  })
  .describe('What a node did, counted by the runtime');

export const NodeView = z
  .object({
    id: z.string(),
    parent: z.string().nullable(),
    order: z.number().describe('Its place in the order in which nodes were made; a parent comes before its children'),
    agent: z.string(),
    label: z.string().describe('A few words on its task'),
    depth: z.number(),
    model: z.string().nullable().describe('A model id, or null for steps'),
    status: z
      .enum(['queued', 'running', 'waiting', 'done', 'failed', 'cancelled'])
      .describe('It waits for children, a person or a retry'),
    summary: z.string().nullable().describe('The head of its answer'),
    error: z.string().nullable(),
    usage: Usage,
    receipt: Receipt,
    retries: z.array(z.object({ at: time, reason: z.string() })).describe('The last 10'),
    createdAt: time,
    startedAt: time.nullable(),
    endedAt: time.nullable(),
    idleMs,
  })
  .meta({ id: 'Node', description: "A node. Its usage is its own, without its descendants'" });

export const CallView = z.object({
  id: z.string(),
  tool: z.string(),
  name: z.string().describe('The name that its result is stored under'),
  args: z.record(z.string(), json),
  status: z.enum(['pending', 'done', 'failed', 'skipped']),
  preview: z.string().nullable().describe('Its error, or the head of its result'),
  note: z.string().nullable(),
  size: z.number().describe('Of the whole result, in characters of JSON'),
  children: texts,
});

export const TurnView = z
  .object({
    model: z.string().nullable(),
    said: texts.describe("What it was told, besides its calls' results"),
    text: z.string(),
    searches: z.array(json),
    calls: z.array(CallView),
  })
  .describe('One reply of a model, or one group of steps');

export const NodeDetail = NodeView.extend({
  task: z.object({ prompt: z.string(), input: z.record(z.string(), json) }),
  system: z.string(),
  tools: texts,
  turns: z.array(TurnView),
  rejected: z.string().nullable().describe('The text of a last reply that could not be used'),
  effects: z
    .array(
      z.object({
        tool: z.string(),
        args: z.string().describe('The head of its arguments, as JSON'),
        outcome: z.string().nullable().describe('The head of its result; null if nobody knows whether it took effect'),
        round: z.number(),
      }),
    )
    .describe('What it changed outside, in any round, even by calls that a resume took back'),
  answer: json,
}).meta({ id: 'NodeDetail' });

export const Question = z.object({
  id: z.string(),
  node: z.string(),
  agent: z.string(),
  kind: z.enum(['question', 'approval', 'message']).describe('A message is what an agent with handoff says'),
  text: z.string(),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
  multiSelect: z.boolean(),
  default: z.string().nullable().describe('The answer that it takes at expiresAt. With none, its call then fails'),
  expiresAt: time,
});

export const Origin = z
  .object({ channel: z.string(), to: z.string().describe('The chat'), person: z.string().describe('Who asked') })
  .describe('The chat that a run came from');

export const Delivery = z.object({
  channel: z.string(),
  to: z.string(),
  kind: z.enum(['report', 'question']).describe('A question is listed only until it has been sent'),
  round: z.number(),
  status: z.enum(['pending', 'sent', 'failed']),
  error: z.string().nullable().describe('Why the last try failed'),
});

const Limits = z.object({
  depth: z.number(),
  nodes: z.number(),
  fetches: z.number(),
  concurrency: z.number(),
  budget: z.number().describe('US dollars'),
  minutes: z.number(),
});

export const Round = z.object({
  round: z.number(),
  kind: z.enum(['start', 'resume', 'message']),
  message: z.string().nullable().describe("The run's prompt, or the further message; null for a resume"),
  status: z
    .enum(['done', 'partial', 'failed', 'cancelled'])
    .nullable()
    .describe('Null while it is going, or if it was not recorded'),
  reason: z.string().nullable(),
  startedAt: time.nullable(),
  endedAt: time.nullable(),
});

export const RunSummary = z
  .object({
    id: z.string(),
    agent: z.string(),
    prompt: z.string().describe('The head of its prompt'),
    status: z.enum(['running', 'waiting', 'done', 'partial', 'failed', 'cancelled']),
    reason: z.string().nullable().describe('Why it is not done'),
    rehearsal: z.boolean(),
    trial: z.boolean(),
    usage: Usage,
    limits: Limits,
    nodeCount: z.number(),
    questions: z.array(Question).describe('The first 50 that are open'),
    questionCount: z.number(),
    origin: Origin.nullable(),
    deliveries: z.array(Delivery).describe('The last 100'),
    round: z.number().describe('From 1; each resume or further message starts another'),
    followUp: z.boolean().describe('Its latest round answers a further message'),
    resume: z
      .object({ limits: Limits.partial() })
      .nullable()
      .describe('The limits with which a resume gets further; null if it is going or done, or none would'),
    createdAt: time,
    endedAt: time.nullable(),
    idleMs,
  })
  .meta({ id: 'RunSummary', description: 'A run without its nodes' });

export const RunView = RunSummary.extend({
  answer: json.describe("The root's answer in the latest round, as it gave it; null until then"),
  usageByAgent: z.record(z.string(), Usage),
  usageByModel: z.record(z.string(), Usage),
  nodes: z.array(NodeView),
}).meta({ id: 'Run' });

export const RunUpdate = z
  .object({ revision: z.number(), run: RunSummary, nodes: z.array(NodeView) })
  .meta({ id: 'RunUpdate', description: 'One event: the run, and each node that changed since the event before' });
