import { setHold } from './budget.ts';
import { indexEffect } from './effects.ts';
import { HEARD_WITHIN_MS, HEARTBEAT_MS } from './limits.ts';
import type { Child, Packed } from './messages.ts';
import { addNode, index } from './nodes.ts';
import { type Effect, type Node, ROOT, type RunState, type Tree } from './state.ts';
import { NO_USAGE } from './usage.ts';

export interface Start extends Pick<RunState, 'id' | 'prompt' | 'fingerprint' | 'options' | 'post' | 'limits'> {
  root: Omit<Child, 'id'>;
  depth: number;
  task: Packed;
}

/** Heartbeats are not stored, so a step that was running gets this long to show that it still is. */
const GRACE_MS = 3 * HEARTBEAT_MS;

/** For a run that was held up, and whose heartbeats will have been too. To lose their steps would add to the load. */
export function giveGrace(tree: Tree, now: number): void {
  if (tree.run.ending) return;
  for (const [node, until] of tree.claims) tree.claims.set(node, Math.max(until, now + GRACE_MS));
}

/** Rebuilds a tree from what was stored. Whatever was queued is sent again. */
export function openTree(run: RunState, nodes: Iterable<Node>, effects: Effect[], now: number): Tree {
  const tree: Tree = {
    run,
    nodes: new Map(),
    effects: new Map(),
    effectsBelow: new Map(),
    effectsByClue: new Map(),
    strays: new Set(effects),
    ready: new Map(),
    unaffordable: new Set(),
    sent: new Map(),
    claims: new Map(),
    heard: new Map(),
    sleeping: new Set(),
    asking: new Set(),
    firstExpiry: Infinity,
    unfinished: new Map(),
    holds: { count: 0, usd: 0 },
    pauses: new Map(),
    overloads: new Map(),
    refusal: null,
    window: Infinity,
    unsaved: { run: false, nodes: new Set(), entries: [] },
  };
  for (const node of nodes) {
    const { hold } = node;
    node.hold = null;
    tree.nodes.set(node.id, node);
    index(tree, node);
    if (node.status !== 'running') continue;
    setHold(tree, node, hold);
    tree.claims.set(node, now + GRACE_MS);
    tree.heard.set(node, run.heardAt + HEARD_WITHIN_MS);
  }
  for (const effect of effects) indexEffect(tree, effect);
  return tree;
}

export function startTree({ root, depth, task, ...given }: Start, now: number): Tree {
  const run: RunState = {
    ...given,
    agent: root.agent,
    round: 1,
    conversation: { messages: [], answeredIn: null, wasDone: false, isFollowUp: false },
    revision: 0,
    usage: NO_USAGE,
    usageByModel: {},
    fetches: 0,
    searchNodes: 0,
    dearestSearchUsd: 0,
    limitMet: null,
    needs: {},
    ending: null,
    workedMs: 0,
    clockAt: now,
    heardAt: 0,
    idleMs: 0,
    createdAt: now,
    endedAt: null,
  };
  const tree = openTree(run, [], [], now);
  addNode(tree, { ...root, id: ROOT }, { parent: null, call: '', depth }, task, now);
  return tree;
}
