// What follows when a step meets trouble that may pass.
import type { Outcome, Trouble } from './messages.ts';
import { move } from './nodes.ts';
import type { Node, Tree } from './state.ts';

type Retry = Extract<Outcome, { kind: 'retry' }>;

/** A rate limit says "later", not "no": only the run's `minutes` end that wait. */
const TRIES: Record<Trouble, number> = { rate_limit: Infinity, overload: 12, connection: 12, internal: 6 };
const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 15_000;
const DEFAULT_PAUSE_MS = 500;
const NARROWEST_WINDOW = 4;
const RETRIES_SHOWN = 10;

export const pausedUntil = (tree: Tree, model: string | null): number => tree.pauses.get(model ?? '') ?? 0;

export function pause(tree: Tree, model: string, until: number): void {
  tree.pauses.set(model, Math.max(pausedUntil(tree, model), until));
}

/** Halves the window once for each burst of refusals; each answered call widens it by one. */
function slowDown(tree: Tree, model: string, ms: number, now: number): void {
  if (pausedUntil(tree, model) <= now) {
    tree.window = Math.max(NARROWEST_WINDOW, Math.floor(Math.min(tree.window, tree.sent.size + tree.claims.size) / 2));
  }
  pause(tree, model, now + ms);
}

/** Parks the node for another try, or gives the error with which it must fail. */
export function setBack(tree: Tree, node: Node, { trouble, reason, afterMs }: Retry, now: number): string | undefined {
  const refused = trouble === 'rate_limit' || trouble === 'overload';
  if (refused && node.model) slowDown(tree, node.model, afterMs ?? DEFAULT_PAUSE_MS, now);
  if (trouble !== 'rate_limit') node.setbacks++;
  if (trouble === 'overload') node.overloads++;
  const delay = afterMs ?? Math.min(FIRST_DELAY_MS * 2 ** node.retries.length, LONGEST_DELAY_MS);
  node.retries = [...node.retries, { at: now, reason }].slice(-RETRIES_SHOWN);
  if (node.setbacks >= TRIES[trouble]) return `${reason} (gave up after ${node.setbacks} tries)`;
  move(tree, node, 'waiting', { wakeAt: now + delay });
  return undefined;
}
