// The rules for what runners and steps tell a run.
import { charge, chargeLostCall, covers, tryToHold } from './budget.ts';
import { detach, dropEffect, recordEffect, releaseEffects } from './effects.ts';
import { endingFrom, meetLimit } from './ending.ts';
import { CLAIM_MS, HEARD_WITHIN_MS } from './limits.ts';
import type { Claim, Fact, Hold, Outcome, Progress, Quote, Settlement } from './messages.ts';
import {
  end,
  finish,
  isWanted,
  meetDepthLimit,
  move,
  noteExpiry,
  noteFilesRead,
  spawn,
  takeFetches,
  wakeIfSettled,
} from './nodes.ts';
import { noteAnswer, pausedUntil, setBack } from './setbacks.ts';
import { FRAMES, type Node, type Tree, touch, write } from './state.ts';

/** Only a node that was sent, and that nobody has claimed since, can be claimed. A pause sends it back to wait. */
export function claim(tree: Tree, ids: string[], now: number): Node[] {
  return ids.flatMap((id) => {
    const node = tree.nodes.get(id);
    if (!node || !tree.sent.has(node)) return [];
    if (pausedUntil(tree, node.model) > now) {
      move(tree, node, 'queued');
      return [];
    }
    move(tree, node, 'running', {
      claim: node.claim + 1,
      sequence: 0,
      startedAt: node.startedAt ?? now,
      calledAt: now,
    });
    tree.claims.set(node, now + CLAIM_MS);
    return [node];
  });
}

export function claimedNode(tree: Tree, { node: id, claim: number }: Claim): Node | undefined {
  const node = tree.nodes.get(id);
  return node?.status === 'running' && node.claim === number ? node : undefined;
}

/** The claimed node, if it may also start something new. */
function wantedNode(tree: Tree, held: Claim): Node | undefined {
  const node = claimedNode(tree, held);
  return node && isWanted(tree, node) ? node : undefined;
}

/** A call that a crash loses is charged by how long its step is known to have lived. */
function hear(tree: Tree, node: Node, now: number): void {
  tree.heard.set(node, now);
  if (!node.hold || now - tree.run.heardAt < HEARD_WITHIN_MS) return;
  tree.run.heardAt = now;
  touch(tree);
}

/** Renews claims, and gives the nodes whose steps must stop. */
export function renew(tree: Tree, claims: Claim[], now: number): string[] {
  return claims.flatMap((held) => {
    const node = wantedNode(tree, held);
    const running = claimedNode(tree, held);
    if (running) hear(tree, running, now);
    if (node) tree.claims.set(node, now + CLAIM_MS);
    return node ? [] : [held.node];
  });
}

/** A late copy of the request must not take away the money of a call that is in flight. */
export function reserve(tree: Tree, progress: Progress, quote: Quote, now: number): Hold | null {
  const node = wantedNode(tree, progress);
  if (!node || progress.sequence !== node.sequence || pausedUntil(tree, node.model) > now) return null;
  if (covers(node.hold, quote)) return node.hold;
  node.calledAt = now;
  touch(tree, node);
  return tryToHold(tree, node, quote);
}

/** How many of the fetches that a step wants it may make. */
export function allowFetches(tree: Tree, held: Claim, wanted: number): number {
  return wantedNode(tree, held) ? takeFetches(tree, wanted) : 0;
}

function applyFact(tree: Tree, node: Node, fact: Fact, now: number): void {
  switch (fact.kind) {
    case 'entry':
      return write(tree, node.id, fact.key, fact.data);
    case 'forget':
      return write(tree, node.id, fact.key, null);
    case 'depthLimit':
      return meetDepthLimit(tree, fact.reason);
    case 'rewound':
      node.rewind = node.outdated = false;
      return releaseEffects(tree, node, fact.kept);
    case 'detach':
      return detach(tree, fact.children);
    case 'effect':
      return recordEffect(tree, node, fact.effect, now);
    case 'noEffect':
      return dropEffect(tree, fact.key);
    case 'readFiles':
      return noteFilesRead(tree, node);
    case 'frame':
      node.frame = fact.hash;
      return write(tree, FRAMES, fact.hash, fact.data);
    case 'charge':
      if (fact.reply !== 'none') noteAnswer(tree, node, fact.model);
      node.hasHistory ||= fact.reply === 'kept';
      return charge(tree, node, fact.model, fact.usage);
    case 'child':
      return spawn(tree, node, fact.call, fact.child, fact.data, now);
    case 'question':
      node.questions.push({ ...fact.question, call: fact.call });
      tree.asking.add(node);
      noteExpiry(tree, fact.question);
  }
}

/** Applies a step's facts once. Gives its node, unless the step has lost its claim or missed a message. */
export function record(tree: Tree, progress: Progress, now: number): Node | undefined {
  const node = claimedNode(tree, progress);
  if (!node || progress.sequence > node.sequence + 1) return undefined;
  if (progress.sequence <= node.sequence) return node;
  node.sequence = progress.sequence;
  node.receipt = progress.receipt ?? node.receipt;
  for (const fact of progress.facts) applyFact(tree, node, fact, now);
  touch(tree, node);
  return node;
}

export function fail(tree: Tree, node: Node, error: string, now: number, final = false): void {
  finish(tree, node, 'failed', { error, final }, now);
  if (node.parent === null) end(tree, endingFrom(tree, node), now);
}

function applyOutcome(tree: Tree, node: Node, outcome: Outcome, now: number): void {
  if (outcome.kind === 'done') {
    const { summary, missing, final = false } = outcome;
    finish(tree, node, 'done', { summary, incomplete: missing !== undefined, final }, now);
    if (node.parent === null) end(tree, endingFrom(tree, node, missing), now);
    return;
  }
  if (!isWanted(tree, node)) return finish(tree, node, 'cancelled', {}, now);
  switch (outcome.kind) {
    case 'failed':
      if (outcome.metLimit && node.parent === null) meetLimit(tree, outcome.error);
      return fail(tree, node, outcome.error, now, outcome.final);
    case 'fatal':
      end(tree, { status: 'failed', reason: outcome.error }, now);
      return finish(tree, node, 'failed', { error: outcome.error }, now);
    case 'continue':
      return move(tree, node, 'queued', { quote: outcome.quote ?? null });
    case 'wait':
      move(tree, node, 'waiting', { wait: outcome.wait, setbacks: {}, quote: null });
      return wakeIfSettled(tree, node);
    case 'retry': {
      const error = setBack(tree, node, outcome, now);
      if (error) fail(tree, node, error, now);
    }
  }
}

export function settle(tree: Tree, settlement: Settlement, now: number): void {
  const node = record(tree, settlement, now);
  if (node) applyOutcome(tree, node, settlement.outcome, now);
}

export function loseStep(tree: Tree, node: Node, now: number): void {
  chargeLostCall(tree, node);
  applyOutcome(tree, node, { kind: 'retry', trouble: 'connection', reason: 'Its step was lost.', afterMs: 0 }, now);
}
