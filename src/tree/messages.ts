// What steps and their run say to each other. Any message may be late, doubled or lost.
import type { Question, Receipt, Usage } from './views.ts';

/** JSON text, or a reference to it in R2. The run stores it unread. */
export type Packed = string;

/** The right to speak for a node, until it is claimed again. */
export interface Claim {
  node: string;
  claim: number;
}

/** The worst that one model call can cost. */
export interface Quote {
  inputUsd: number;
  usdPerToken: number;
  maxTokens: number;
  /** A reply with less room than this is not worth asking for. */
  minTokens: number;
  /** A long input is first sized by its bytes, and a count of its tokens may come out far lower. */
  input?: 'rough' | 'counted' | undefined;
  /** It is a web search, which may read up to a full context: `inputUsd` covers a usual one, and this the worst. */
  searchUsd?: number;
}

/** Money set aside for one model call. */
export interface Hold {
  usd: number;
  maxTokens: number;
  /** What the call costs before it writes, and for each token, should it be lost. */
  inputUsd: number;
  usdPerToken: number;
}

export interface Child {
  id: string;
  agent: string;
  label: string;
  model: string | null;
  /** For its first call, so that it is sent with its money already held. */
  quote?: Quote;
  /** Stands for what was missing from the work before it, and so perhaps from the files. */
  basis?: string;
  /** Stands for its place in the tree, from run to run. */
  lane?: string;
}

/** The agent of a node that makes one web search. */
export const SEARCHER = 'edaha:search';

/** A call of a tool that changes the world outside. Its result is in its node's journal, under `effect:KEY`. */
export interface EffectReport {
  /** Its idempotency key. */
  key: string;
  call: string;
  /** The same for the same tool with the same arguments. */
  hash: string;
  /** For a call in `steps`, the same for the same step of the same task, whatever its arguments come out as. */
  steps?: string[] | undefined;
  tool: string;
  /** The head of its arguments, as JSON. */
  args: string;
  /** The head of its result; null while nobody knows whether it took effect. */
  outcome: string | null;
}

/** Applied in order. `data` goes into the node's journal under `key`, or for a child under `task`. */
export type Fact =
  | { kind: 'entry'; key: string; data: Packed }
  | { kind: 'forget'; key: string }
  | { kind: 'depthLimit'; reason: string }
  /** The node kept the results of these calls alone. */
  | { kind: 'rewound'; kept: string[] }
  /** It no longer counts on the work of these children. */
  | { kind: 'detach'; children: string[] }
  | { kind: 'effect'; effect: EffectReport }
  /** The call is known to have changed nothing. */
  | { kind: 'noEffect'; key: string }
  | { kind: 'readFiles' }
  | { kind: 'frame'; hash: string; data: Packed }
  | { kind: 'charge'; model: string; usage: Usage; reply: 'kept' | 'rejected' | 'none' }
  | { kind: 'child'; call: string; child: Child; data: Packed }
  | { kind: 'question'; call: string; question: Question };

export interface Progress extends Claim {
  /** Counts the messages of one claim, so that each applies once. */
  sequence: number;
  facts: Fact[];
  receipt?: Receipt;
}

/** A node wakes when all of `calls` have settled, or any of `eager`. */
export interface Wait {
  calls: string[];
  eager: string[];
}

export type Trouble = 'rate_limit' | 'overload' | 'connection' | 'internal';

export type Outcome =
  /** `final` says that to resume, with the same files and limits, would come to the same. */
  | { kind: 'done'; summary: string; missing?: string; final?: boolean }
  | { kind: 'failed'; error: string; metLimit?: boolean; final?: boolean }
  /** No node can get past this. */
  | { kind: 'fatal'; error: string }
  | { kind: 'continue'; quote?: Quote }
  | { kind: 'wait'; wait: Wait }
  /** `model` is the one that was called, if any was. */
  | { kind: 'retry'; trouble: Trouble; reason: string; afterMs?: number; model?: string; hasFallback?: boolean };

export interface Settlement extends Progress {
  outcome: Outcome;
}
