// What a run must do next, given its state and the time.
import { tryToHold } from './budget.ts';
import { closeQuestion } from './control.ts';
import { TICK_MS } from './limits.ts';
import { end, move, noteExpiry } from './nodes.ts';
import { forgetOldOverloads, pausedUntil } from './setbacks.ts';
import { type Node, type Tree, touch } from './state.ts';
import { loseStep } from './steps.ts';

export interface Commands {
  /** Nodes to put on the queue. */
  send: string[];
  /** The ending is decided and no step is left in flight. */
  publish: boolean;
  /** When to call `tick`. */
  tickAt: number | null;
}

const RESEND_MS = 5000;
const LONGEST_RESEND_MS = 60_000;

const isBusy = (tree: Tree) => tree.sent.size + tree.claims.size > 0;
const hasWork = (tree: Tree) =>
  isBusy(tree) || tree.sleeping.size > 0 || tree.ready.values().some(({ size }) => size > 0);

function markSent(tree: Tree, node: Node, now: number): string {
  const tries = tree.sent.get(node)?.tries ?? 0;
  tree.sent.set(node, { due: now + Math.min(RESEND_MS * 2 ** tries, LONGEST_RESEND_MS), tries: tries + 1 });
  return node.id;
}

function dispatch(tree: Tree, now: number): string[] {
  const { limits } = tree.run;
  const room = Math.min(limits.concurrency, tree.window) - tree.sent.size - tree.claims.size;
  const send: string[] = [];
  let starved = false;
  for (const [model, ready] of tree.ready) {
    if (pausedUntil(tree, model) > now) continue;
    for (const node of ready) {
      if (send.length >= room) break;
      if (node.quote && !tryToHold(tree, node, node.quote)) {
        starved = true;
        break;
      }
      ready.delete(node);
      send.push(markSent(tree, node, now));
    }
  }
  if (starved && !isBusy(tree)) end(tree, 'partial', `The run met its budget of $${limits.budget}.`, now);
  return send;
}

/** A longer gap than two ticks is time during which the server was down, and is not counted. */
function countTime({ run }: Tree, now: number): void {
  if (run.clockAt !== null) run.workedMs += Math.min(now - run.clockAt, 2 * TICK_MS);
  run.clockAt = now;
}

function nextTick(tree: Tree, now: number): number {
  const { run } = tree;
  let at = run.clockAt === null ? Infinity : now + TICK_MS;
  const consider = (time: number) => (at = Math.min(at, time));
  if (run.clockAt !== null && !run.ending) consider(now + run.limits.minutes * 60_000 - run.workedMs);
  for (const until of tree.claims.values()) consider(until);
  for (const { wakeAt } of tree.sleeping) consider(wakeAt ?? Infinity);
  for (const until of tree.pauses.values()) if (until > now) consider(until);
  if (tree.asking.size > 0) consider(tree.firstExpiry);
  return Math.ceil(at);
}

/** Called after every event. */
export function advance(tree: Tree, now: number): Commands {
  const { run } = tree;
  if (run.endedAt !== null) return { send: [], publish: false, tickAt: null };
  countTime(tree, now);
  if (run.workedMs >= run.limits.minutes * 60_000) {
    end(tree, 'partial', `The run met its limit of ${run.limits.minutes} minutes.`, now);
  }
  const send = run.ending ? [] : dispatch(tree, now);
  if (tree.asking.size > 0 && !hasWork(tree)) run.clockAt = null;
  return { send, publish: run.ending !== null && tree.claims.size === 0, tickAt: nextTick(tree, now) };
}

/** Acts on whatever has fallen due. */
export function tick(tree: Tree, now: number): void {
  if (tree.run.endedAt !== null) return;
  touch(tree);
  forgetOldOverloads(tree, now);
  for (const [node, until] of tree.claims) if (until <= now) loseStep(tree, node, now);
  for (const node of tree.sleeping) if (node.wakeAt! <= now) move(tree, node, 'queued');
  for (const node of tree.asking) {
    for (const { id, expiresAt, default: text } of node.questions) {
      if (expiresAt <= now) closeQuestion(tree, node, id, { text, expired: true });
    }
  }
  tree.firstExpiry = Infinity;
  for (const { questions } of tree.asking) for (const question of questions) noteExpiry(tree, question);
}

/** The nodes that were sent long ago and never claimed. */
export const overdue = (tree: Tree, now: number): string[] =>
  [...tree.sent].filter(([, { due }]) => due <= now).map(([node]) => markSent(tree, node, now));
