// A run as the HTTP API shows it. Times are milliseconds since the epoch.
import type { Json, JsonObject } from '../json.ts';
import type { Limits, Task } from '../library/definition.ts';

export type Ending = 'done' | 'partial' | 'failed' | 'cancelled';
export type RunStatus = 'running' | 'waiting' | Ending;
/** `waiting` is for children, a person or a retry. */
export type NodeStatus = 'queued' | 'running' | 'waiting' | 'done' | 'failed' | 'cancelled';

export interface Usage {
  calls: number;
  /** All input, cache reads and writes included. */
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  searches: number;
  usd: number;
}

/** What a node did, counted by the runtime. */
export interface Receipt {
  calls: number;
  failedCalls: number;
  /** The first 20. */
  filesWritten: string[];
  pagesFetched: number;
  /** The first 20. */
  unverifiedLinks: string[];
  /** Such as a missing tool, a fallback model, or being cut short. */
  notes: string[];
}

export interface Retry {
  at: number;
  reason: string;
}

export interface NodeView {
  id: string;
  parent: string | null;
  /** Its place in the order in which the run's nodes were made; a parent comes before its children. */
  order: number;
  agent: string;
  /** A few words on its task. */
  label: string;
  depth: number;
  /** A model id, or null for `steps`. */
  model: string | null;
  status: NodeStatus;
  /** The head of its answer. */
  summary: string | null;
  error: string | null;
  /** Its own, without its descendants'. */
  usage: Usage;
  receipt: Receipt;
  /** The last 10. */
  retries: Retry[];
  createdAt: number;
  startedAt: number | null;
  endedAt: number | null;
}

export interface CallView {
  id: string;
  tool: string;
  /** The name that its result is stored under. */
  name: string;
  args: JsonObject;
  status: 'pending' | 'done' | 'failed' | 'skipped';
  /** Its error, or the head of its result. */
  preview: string | null;
  note: string | null;
  /** Of the whole result, in characters of JSON. */
  size: number;
  children: string[];
}

/** One reply of a model, or one group of `steps`. */
export interface TurnView {
  model: string | null;
  /** What it was told, besides its calls' results. */
  said: string[];
  text: string;
  searches: Json[];
  calls: CallView[];
}

export interface NodeDetail extends NodeView {
  task: Task;
  system: string;
  tools: string[];
  turns: TurnView[];
  /** The text of a last reply that could not be used. */
  rejected: string | null;
  answer: Json;
}

export interface Question {
  id: string;
  node: string;
  agent: string;
  /** A `message` is what an agent with `handoff` says to the person. */
  kind: 'question' | 'approval' | 'message';
  text: string;
  options: { label: string; description?: string }[];
  multiSelect: boolean;
  /** The answer that it takes at `expiresAt`. */
  default: string;
  expiresAt: number;
}

/** A run without its nodes. */
export interface RunSummary {
  id: string;
  agent: string;
  /** The head of its prompt. */
  prompt: string;
  status: RunStatus;
  /** Why it is not `done`. */
  reason: string | null;
  rehearsal: boolean;
  usage: Usage;
  limits: Limits;
  nodeCount: number;
  /** Those still open. */
  questions: Question[];
  /** From 1; each resume or further message starts another. */
  round: number;
  createdAt: number;
  endedAt: number | null;
}

export interface RunView extends RunSummary {
  usageByAgent: Record<string, Usage>;
  usageByModel: Record<string, Usage>;
  nodes: NodeView[];
}

/** One server-sent event: the run, and each node that changed since the event before, in `order`. */
export interface RunUpdate {
  revision: number;
  run: RunSummary;
  nodes: NodeView[];
}

export const hasEnded = (status: RunStatus): status is Ending => status !== 'running' && status !== 'waiting';
