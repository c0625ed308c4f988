import type { Destination, Limits } from '../library/definition.ts';
import type { EffectReport, Hold, Packed, Quote, Trouble, Wait } from './messages.ts';
import type { Delivery, Ending, NodeView, Origin, Question, Usage } from './views.ts';

export const ROOT = 'root';
/** The journal that holds frames, each once however many nodes share it. */
export const FRAMES = 'frames';
/** The journal that holds the run's rounds, by number. */
export const ROUNDS = 'rounds';
/** The journal that holds the run's effects, by key. */
export const EFFECTS = 'effects';

/** Choices made at the start of a run, which every step sees. */
export interface RunOptions {
  rehearsal: boolean;
  /** A real run that leaves nothing for later ones, as an eval needs. */
  trial: boolean;
  /** Agents to fold into their callers, besides those whose files say so. */
  fold: string[];
  timezone: string;
  /** Nobody will answer a question, so none is waited for. */
  unattended: boolean;
  /** The digest of the agent files, as of the start or the latest resume. A run without one takes today's. */
  definitions?: string | undefined;
}

/** Whether a run takes part in `cache`, and marks items as seen. */
export const mayBeReused = ({ rehearsal, trial }: RunOptions): boolean => !rehearsal && !trial;

/** Where a run's reports go, and how they stand as of the outbox's `revision`. */
export interface Post {
  destinations: Destination[];
  origin: Origin | null;
  /** The latest message came by another door than the origin, so its answer is not for that chat. */
  isAside?: boolean;
  deliveries: Delivery[];
  revision: number;
}

export interface Conversation {
  /** The rounds whose messages are part of the root's history. */
  messages: number[];
  /** The round in which the root first answered, or was stopped by a limit and then asked about it. */
  answeredIn: number | null;
  /** Some round has ended `done`. */
  wasDone: boolean;
  /** This round answers a further message, and not the task. */
  isFollowUp: boolean;
  /** The latest message came after a cancel. */
  followsCancel?: boolean;
  /** The limit that stopped the task before it had any answer, until a resume. */
  stoppedBy?: string | null;
}

/** An effect stays on record for good, whatever becomes of the call that had it. */
export interface Effect extends Omit<EffectReport, 'call'> {
  node: string;
  round: number;
  at: number;
  /** The call whose result it is; null once that call has been taken back. */
  holder: { node: string; call: string } | null;
}

export interface RunState {
  id: string;
  agent: string;
  prompt: string;
  /** Tells a repeated request from another one with the same idempotency key. */
  fingerprint: string;
  options: RunOptions;
  post?: Post;
  limits: Limits;
  round: number;
  conversation: Conversation;
  /** Counts changes. */
  revision: number;
  usage: Usage;
  usageByModel: Record<string, Usage>;
  /** Searches count among them. */
  fetches: number;
  /** The nodes that are web searches, which the limit on nodes leaves out. */
  searchNodes: number;
  dearestSearchUsd: number;
  /** The first limit that this round met. */
  limitMet: string | null;
  /** For each limit that kept work back, the least that would let all of that work start. */
  needs: Partial<Limits>;
  /** Decided once a round, and shown when the report is stored and `endedAt` set. */
  ending: { status: Ending; reason: string | null; final?: boolean } | null;
  workedMs: number;
  /** When `workedMs` was last brought up to date; null while the run waits for people. */
  clockAt: number | null;
  /** When a heartbeat last came, to within `HEARD_WITHIN_MS`. */
  heardAt: number;
  /** The time between its rounds. */
  idleMs: number;
  createdAt: number;
  endedAt: number | null;
}

export interface Node extends NodeView {
  /** The parent's call that made it. */
  call: string;
  revision: number;
  /** The round in which it was made or last reopened. */
  round: number;
  claim: number;
  sequence: number;
  /** The hash of its frame, once it has one. */
  frame: string | null;
  /** A reply of its model is in its journal, so it keeps that model. */
  hasHistory: boolean;
  /** It was reopened, and its next step must first take back what was left unfinished. */
  rewind: boolean;
  /** As in `Child`. */
  basis: string;
  lane: string;
  /** It, or a node below it, has read the workspace. */
  readFiles: boolean;
  /** It was reopened on another basis, so what it read must be taken back too. */
  outdated: boolean;
  /** It is done, but something below it is missing. */
  incomplete: boolean;
  /** To resume it, with the same files and limits, would come to the same. */
  final?: boolean;
  /** Its parent has taken back the call that started it, or had its work done again. */
  detached?: boolean;
  /** When its step last began or was given money. */
  calledAt?: number;
  quote: Quote | null;
  hold: Hold | null;
  wait: Wait | null;
  wakeAt: number | null;
  /** Since it last got anywhere. */
  setbacks: Partial<Record<Trouble, number>>;
  questions: (Question & { call: string })[];
}

/** A row of a journal; null data removes it. */
export interface Entry {
  node: string;
  key: string;
  data: Packed | null;
}

/** `run`, `nodes` and `effects` are stored. The rest is derived from them, or may be lost without harm. */
export interface Tree {
  run: RunState;
  nodes: Map<string, Node>;
  effects: Map<string, Effect>;
  /** By node, the effects that it or a node below it has held. */
  effectsBelow: Map<string, Set<Effect>>;
  /** By what they have in common with a call or a task that may repeat them. */
  effectsByClue: Map<string, Set<Effect>>;
  /** The effects that may have been left behind by work that failed or was taken back. */
  strays: Set<Effect>;
  /** Queued and not yet sent, by model, oldest first. */
  ready: Map<string | null, Set<Node>>;
  /** Queued, and dearer than all that is left of the budget. */
  unaffordable: Set<Node>;
  /** Queued and sent: when to send again. */
  sent: Map<Node, { due: number; tries: number }>;
  /** Running: when the claim runs out. */
  claims: Map<Node, number>;
  /** Running: when its step was last heard of. */
  heard: Map<Node, number>;
  sleeping: Set<Node>;
  asking: Set<Node>;
  /** No open question expires before this. Each tick makes it exact, so that other events need not look at them all. */
  firstExpiry: number;
  /** By parent and call, the children that have not ended. */
  unfinished: Map<string, Map<string, Set<Node>>>;
  holds: { count: number; usd: number };
  /** By model, the time before which nothing is sent. */
  pauses: Map<string, number>;
  /** By model, the overloads since its last answer, the least recent first. */
  overloads: Map<string, { since: number; latest: number; lasting: boolean }>;
  /** The API's latest refusal, unless it has answered since. */
  refusal: string | null;
  /** How many steps the API seems to bear at once. */
  window: number;
  /** To be stored, in one transaction, before anything is sent or answered. */
  unsaved: { run: boolean; nodes: Set<Node>; entries: Entry[] };
}

export const hasFinished = ({ status }: NodeView) => status === 'done' || status === 'failed' || status === 'cancelled';

export const isWhole = (node: Node): boolean => node.status === 'done' && !node.incomplete;

export const parentOf = (tree: Tree, node: Node): Node | undefined =>
  node.parent === null ? undefined : tree.nodes.get(node.parent);

export function touch(tree: Tree, node?: Node): void {
  if (!tree.unsaved.run) tree.run.revision++;
  tree.unsaved.run = true;
  if (!node) return;
  node.revision = tree.run.revision;
  tree.unsaved.nodes.add(node);
}

export function write(tree: Tree, node: string, key: string, data: Packed | null): void {
  tree.unsaved.entries.push({ node, key, data });
  touch(tree);
}

export function takeUnsaved(tree: Tree): Tree['unsaved'] {
  const { unsaved } = tree;
  tree.unsaved = { run: false, nodes: new Set(), entries: [] };
  return unsaved;
}
