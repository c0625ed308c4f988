// How nodes come to be, change status and end.
import { withoutQueries } from '../format.ts';
import { setHold } from './budget.ts';
import { noteStrays } from './effects.ts';
import { meetLimit } from './ending.ts';
import { MOST_NODES } from './limits.ts';
import { type Child, type Packed, SEARCHER } from './messages.ts';
import { hasFinished, isWhole, type Node, parentOf, ROOT, type RunState, type Tree, touch, write } from './state.ts';
import { NO_RECEIPT, NO_USAGE } from './usage.ts';
import type { NodeStatus, Question } from './views.ts';

function within<Key, Value>(map: Map<Key, Value>, key: Key, empty: () => Value): Value {
  if (!map.has(key)) map.set(key, empty());
  return map.get(key)!;
}

export function noteExpiry(tree: Tree, { expiresAt }: Question): void {
  tree.firstExpiry = Math.min(tree.firstExpiry, expiresAt);
}

/** Puts a node in the indexes that its status calls for, and takes it out of the rest. */
export function index(tree: Tree, node: Node): void {
  const { status, parent } = node;
  const ready = within(tree.ready, node.model, () => new Set());
  const keep = (set: Set<Node>, belongs: boolean) => (belongs ? set.add(node) : set.delete(node));
  keep(ready, status === 'queued');
  keep(tree.sleeping, node.wakeAt !== null);
  keep(tree.asking, node.questions.length > 0);
  node.questions.forEach((question) => noteExpiry(tree, question));
  tree.sent.delete(node);
  tree.unaffordable.delete(node);
  if (status !== 'running') tree.claims.delete(node);
  if (status !== 'running') tree.heard.delete(node);
  if (parent === null) return;
  const calls = within(tree.unfinished, parent, () => new Map<string, Set<Node>>());
  const siblings = within(calls, node.call, () => new Set());
  keep(siblings, !hasFinished(node));
  if (!siblings.size) calls.delete(node.call);
}

export function move(tree: Tree, node: Node, status: NodeStatus, changes: Partial<Node> = {}): void {
  if (status !== 'running') setHold(tree, node, null);
  Object.assign(node, { status, wait: null, wakeAt: null }, changes);
  index(tree, node);
  touch(tree, node);
}

export function addNode(
  tree: Tree,
  child: Child,
  place: Pick<Node, 'parent' | 'call' | 'depth'>,
  task: Packed,
  now: number,
) {
  const node: Node = {
    id: child.id,
    parent: place.parent,
    order: tree.nodes.size,
    agent: child.agent,
    label: child.label,
    depth: place.depth,
    model: child.model,
    status: 'queued',
    summary: null,
    error: null,
    usage: NO_USAGE,
    receipt: NO_RECEIPT,
    retries: [],
    createdAt: now,
    startedAt: null,
    endedAt: null,
    idleMs: 0,
    call: place.call,
    revision: 0,
    round: tree.run.round,
    claim: 0,
    sequence: 0,
    frame: null,
    hasHistory: false,
    rewind: false,
    basis: child.basis ?? '',
    lane: child.lane ?? '',
    readFiles: false,
    outdated: false,
    incomplete: false,
    quote: child.quote ?? null,
    hold: null,
    wait: null,
    wakeAt: null,
    setbacks: {},
    questions: [],
  };
  tree.nodes.set(node.id, node);
  write(tree, node.id, 'task', task);
  move(tree, node, 'queued');
}

export function reopen(tree: Tree, node: Node, rewind: boolean, now: number): void {
  if (node.startedAt !== null) node.idleMs += now - (node.endedAt ?? now);
  const fresh = { error: null, endedAt: null, incomplete: false, final: false, setbacks: {}, quote: null };
  move(tree, node, 'queued', { ...fresh, round: tree.run.round, rewind });
}

/** A child of an earlier round keeps a whole answer, unless that rests on files which may since have been mended. */
function askAgain(tree: Tree, node: Node, { model, basis = '' }: Child, now: number): void {
  if (node.detached) touch(tree, node);
  node.detached = false;
  node.outdated ||= node.readFiles && node.basis !== basis;
  if (isWhole(node) && !node.outdated) return;
  node.basis = basis;
  // Its file may name another model now.
  if (!node.hasHistory) node.model = model;
  reopen(tree, node, true, now);
}

export function noteFilesRead(tree: Tree, node: Node): void {
  if (node.readFiles) return;
  node.readFiles = true;
  touch(tree, node);
  if (node.parent !== null) noteFilesRead(tree, tree.nodes.get(node.parent)!);
}

/** Takes up to `wanted` from the run's fetches, and gives how many it got. */
export function takeFetches(tree: Tree, wanted: number): number {
  const { run } = tree;
  const { fetches: most } = run.limits;
  const allowed = Math.max(0, Math.min(wanted, most - run.fetches));
  run.fetches += allowed;
  touch(tree);
  const fetches = Math.max(run.needs.fetches ?? 0, run.fetches) + wanted;
  if (allowed < wanted) meetLimit(tree, `The run met its limit of ${most} fetches.`, { fetches });
  return allowed;
}

/** Whether the run's limits let this node be made. A web search counts as a fetch. */
function admits(tree: Tree, parent: Node, { agent }: Child): boolean {
  const { run } = tree;
  const isSearch = agent === SEARCHER;
  const counted = tree.nodes.size - run.searchNodes;
  const isFull = tree.nodes.size >= MOST_NODES;
  if (isFull || (!isSearch && counted >= run.limits.nodes)) {
    const nodes = Math.max(run.needs.nodes ?? 0, counted) + 1;
    meetLimit(tree, `The run met its limit of ${isFull ? MOST_NODES : run.limits.nodes} nodes.`, { nodes });
    return false;
  }
  if (isSearch) return takeFetches(tree, 1) > 0;
  if (parent.depth >= run.limits.depth) meetDepthLimit(tree, `The run met its depth limit of ${run.limits.depth}.`);
  return parent.depth < run.limits.depth;
}

export const meetDepthLimit = (tree: Tree, reason: string): void =>
  meetLimit(tree, reason, { depth: tree.run.limits.depth + 1 });

/** A child that is refused is simply absent when its parent comes for it. */
export function spawn(tree: Tree, parent: Node, call: string, child: Child, task: Packed, now: number): void {
  if (!isWanted(tree, parent)) return;
  const known = tree.nodes.get(child.id);
  if (known && known.round < tree.run.round) askAgain(tree, known, child, now);
  if (known || !admits(tree, parent, child)) return;
  if (child.agent === SEARCHER) tree.run.searchNodes++;
  addNode(tree, child, { parent: parent.id, call, depth: parent.depth + 1 }, task, now);
}

/** The calls of a node that still have a child or a question open. */
export const openCalls = (tree: Tree, node: Node): string[] => [
  ...(tree.unfinished.get(node.id)?.keys() ?? []),
  ...node.questions.map(({ call }) => call),
];

export function wakeIfSettled(tree: Tree, node: Node): void {
  if (!node.wait) return;
  const unfinished = tree.unfinished.get(node.id);
  const isOpen = (call: string) => unfinished?.has(call) || node.questions.some((question) => question.call === call);
  // Calls mostly settle in order, so an open one is found soonest from the end.
  const waits = node.wait.calls.findLast(isOpen) !== undefined && node.wait.eager.every(isOpen);
  if (!waits) move(tree, node, 'queued');
}

/** Ends a node, and with it whatever still runs below it. A step in flight is left to hand in what it spent. */
export function finish(tree: Tree, node: Node, status: NodeStatus, changes: Partial<Node>, now: number): void {
  move(tree, node, status, { ...changes, questions: [], quote: null, endedAt: now });
  for (const children of tree.unfinished.get(node.id)?.values() ?? []) {
    for (const child of children) abandon(tree, child, now);
  }
  if (status !== 'done') noteStrays(tree, node);
  const parent = parentOf(tree, node);
  if (parent && !tree.run.ending) wakeIfSettled(tree, parent);
}

function abandon(tree: Tree, node: Node, now: number): void {
  if (node.status !== 'running' && !hasFinished(node)) finish(tree, node, 'cancelled', {}, now);
}

/** Whether anybody still waits for what a running node does. */
export function isWanted(tree: Tree, node: Node): boolean {
  const parent = parentOf(tree, node);
  return !tree.run.ending && (!parent || (!hasFinished(parent) && isWanted(tree, parent)));
}

/** Time for a heartbeat to carry the word, and for the step to answer. */
const WIND_DOWN_MS = 3500;

/** The first ending of a round stands. */
export function end(tree: Tree, ending: NonNullable<RunState['ending']>, now: number): void {
  const { run } = tree;
  if (run.ending) return;
  const { status, reason } = ending;
  run.ending = { ...ending, reason: reason && withoutQueries(reason) };
  if (tree.nodes.get(ROOT)!.status === 'done') run.conversation.answeredIn ??= run.round;
  run.conversation.wasDone ||= status === 'done';
  touch(tree);
  for (const node of tree.nodes.values()) abandon(tree, node, now);
  for (const [node, until] of tree.claims) tree.claims.set(node, Math.min(until, now + WIND_DOWN_MS));
}
