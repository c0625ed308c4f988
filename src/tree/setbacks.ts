// What follows when a step meets trouble that may pass.
import type { Outcome, Trouble } from './messages.ts';
import { move } from './nodes.ts';
import type { Node, Tree } from './state.ts';

type Retry = Extract<Outcome, { kind: 'retry' }>;

const PATIENCE: Record<Trouble, { tries: number; longestDelayMs: number }> = {
  // It says "later", not "no", and of no node in particular: the run slows down, and only `minutes` end the wait.
  rate_limit: { tries: Infinity, longestDelayMs: 1000 },
  overload: { tries: 12, longestDelayMs: 15_000 },
  connection: { tries: 12, longestDelayMs: 15_000 },
  internal: { tries: 6, longestDelayMs: 15_000 },
};
const FIRST_DELAY_MS = 250;
const DEFAULT_PAUSE_MS = 500;
const NARROWEST_WINDOW = 4;
/** An answer widens the window by one, so it closes only while more than a third of the calls are refused. */
const NARROWING = 2;
/** An overload is lasting when it meets one node this often, or when the model answers nobody for this long. */
const LASTING = { tries: 3, ms: 3000 };
const OVERLOAD_REMEMBERED_MS = 60_000;
/** An agent with a fallback model uses it sooner than wait this long. */
const LONG_WAIT_MS = 60_000;
const RETRIES_SHOWN = 10;

export const pausedUntil = (tree: Tree, model: string | null): number => tree.pauses.get(model ?? '') ?? 0;

export function pause(tree: Tree, model: string, until: number): void {
  tree.pauses.set(model, Math.max(pausedUntil(tree, model), until));
}

/** The models whose overload is lasting, the one most worth another try first. */
export const overloadedModels = ({ overloads }: Tree): string[] =>
  [...overloads].filter(([, { lasting }]) => lasting).map(([model]) => model);

export function forgetOldOverloads({ overloads }: Tree, now: number): void {
  for (const [model, { latest }] of overloads) if (now - latest > OVERLOAD_REMEMBERED_MS) overloads.delete(model);
}

export function noteAnswer(tree: Tree, node: Node, model: string): void {
  Object.assign(node, { setbacks: {}, quote: null });
  tree.overloads.delete(model);
  tree.refusal = null;
  tree.window++;
}

function noteOverload({ overloads }: Tree, model: string, tries: number, now: number): void {
  const { since = now, lasting = false } = overloads.get(model) ?? {};
  overloads.delete(model);
  overloads.set(model, { since, latest: now, lasting: lasting || tries >= LASTING.tries || now - since >= LASTING.ms });
}

/** A stray refusal holds up only its own node, unless the API names a time. */
function slowDown(tree: Tree, models: string[], afterMs: number | undefined, now: number): void {
  tree.window = Math.max(NARROWEST_WINDOW, Math.min(tree.window, tree.run.limits.concurrency) - NARROWING);
  const ms = afterMs ?? (tree.window === NARROWEST_WINDOW ? DEFAULT_PAUSE_MS : 0);
  // A long wait holds up only the nodes that meet it, as others may have a fallback, and other runs less time.
  if (ms > 0 && ms <= LONG_WAIT_MS) for (const model of models) pause(tree, model, now + ms);
}

/** Parks the node for another try, or gives the error with which it must fail. */
export function setBack(tree: Tree, node: Node, retry: Retry, now: number): string | undefined {
  const { trouble, reason, afterMs, model } = retry;
  node.retries = [...node.retries, { at: now, reason }].slice(-RETRIES_SHOWN);
  if (model && afterMs !== undefined) {
    const { limits, workedMs } = tree.run;
    const outlastsRun = afterMs >= limits.minutes * 60_000 - workedMs;
    if (retry.hasFallback && (outlastsRun || afterMs > LONG_WAIT_MS)) {
      noteOverload(tree, model, LASTING.tries, now);
      move(tree, node, 'queued', { quote: null });
      return undefined;
    }
    if (outlastsRun) return `${reason} (it asks for a wait until ${new Date(now + afterMs).toISOString()})`;
  }
  if (model && trouble !== 'internal') tree.refusal = reason;
  const tries = (node.setbacks[trouble] = (node.setbacks[trouble] ?? 0) + 1);
  if (model && trouble === 'overload') noteOverload(tree, model, tries, now);
  // Nodes queue under their own model, even while they call a fallback.
  if (model && (trouble === 'overload' || trouble === 'rate_limit')) slowDown(tree, [model, node.model!], afterMs, now);
  if (tries >= PATIENCE[trouble].tries) return `${reason} (gave up after ${tries} tries)`;
  const delay = afterMs ?? Math.min(FIRST_DELAY_MS * 2 ** (tries - 1), PATIENCE[trouble].longestDelayMs);
  move(tree, node, 'waiting', { wakeAt: now + delay });
  return undefined;
}
