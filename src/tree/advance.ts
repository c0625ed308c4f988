// What a run must do next, given its state and the time.
import { dollars } from '../format.ts';
import { budgetLeft, leastFor, tryToHold } from './budget.ts';
import { closeQuestion } from './control.ts';
import { meetLimit } from './ending.ts';
import { TICK_MS } from './limits.ts';
import { end, move, noteExpiry } from './nodes.ts';
import { forgetOldOverloads, pausedUntil } from './setbacks.ts';
import { type Node, type Tree, touch } from './state.ts';
import { fail, loseStep } from './steps.ts';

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
  for (const [model, ready] of tree.ready) {
    if (pausedUntil(tree, model) > now) continue;
    for (const node of ready) {
      if (send.length >= room) break;
      const { quote } = node;
      const isTooDear = quote !== null && leastFor(tree, quote) > budgetLeft(tree);
      if (quote && !isTooDear && !tryToHold(tree, node, quote)) break;
      ready.delete(node);
      // One with a rough quote goes without money, to count its tokens.
      if (isTooDear && quote.input !== 'rough') tree.unaffordable.add(node);
      else send.push(markSent(tree, node, now));
    }
  }
  return send;
}

/** With less of its budget left than this, a run is spent, and it is not one call that is too dear. */
const SPENT_SHARE = 0.1;

/** For when all that could be paid for has been. Children that are too dear fail, so that their parents can go on. */
function giveUpUnaffordable(tree: Tree, now: number): void {
  const { limits, usage } = tree.run;
  const left = budgetLeft(tree);
  const costs = new Map(tree.unaffordable.values().map((node) => [node, leastFor(tree, node.quote!)]));
  const describe = (node: Node) =>
    `The next call of ${node.agent} needs up to ${dollars(costs.get(node)!)}, and ${dollars(Math.max(left, 0))} of the budget of $${limits.budget} is left.`;
  const [first] = costs.keys();
  const isSpent = left < limits.budget * SPENT_SHARE;
  const reason = isSpent ? `The run met its budget of $${limits.budget}.` : describe(first!);
  const dearest = costs.values().reduce((most, cost) => Math.max(most, cost));
  meetLimit(tree, reason, { budget: Math.max(tree.run.needs.budget ?? 0, usage.usd + dearest) });
  if (isSpent || first!.parent === null) return end(tree, { status: 'partial', reason, final: true }, now);
  for (const node of costs.keys()) if (node.status === 'queued') fail(tree, node, describe(node), now, true);
}

function sendWhatFits(tree: Tree, now: number): string[] {
  for (;;) {
    const send = tree.run.ending ? [] : dispatch(tree, now);
    if (!tree.unaffordable.size || hasWork(tree)) return send;
    giveUpUnaffordable(tree, now);
  }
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
    const reason = `${tree.refusal ? `${tree.refusal.replace(/\.?$/, '.')} ` : ''}The run met its limit of ${run.limits.minutes} minutes.`;
    end(tree, { status: 'partial', reason }, now);
  }
  const send = sendWhatFits(tree, now);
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
    for (const { id, expiresAt } of node.questions) {
      if (expiresAt <= now) closeQuestion(tree, node, id, { text: '', expired: true });
    }
  }
  tree.firstExpiry = Infinity;
  for (const { questions } of tree.asking) for (const question of questions) noteExpiry(tree, question);
}

/** The nodes that were sent long ago and never claimed. */
export const overdue = (tree: Tree, now: number): string[] =>
  [...tree.sent].filter(([, { due }]) => due <= now).map(([node]) => markSent(tree, node, now));
