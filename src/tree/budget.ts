import { HEARTBEAT_MS, TOP_TOKENS_PER_MS } from './limits.ts';
import type { Hold, Quote } from './messages.ts';
import { type Node, type Tree, touch } from './state.ts';
import { addUsage, NO_USAGE } from './usage.ts';
import type { Usage } from './views.ts';

/** Calls in flight never hold all that is left, so a crash that loses them all leaves something to finish with. */
const HOLDABLE_SHARE = 0.9;

const costOf = (quote: Quote, tokens: number): number => quote.inputUsd + tokens * quote.usdPerToken;

export const covers = (hold: Hold | null, quote: Quote): hold is Hold =>
  hold !== null && hold.maxTokens >= quote.minTokens && hold.usd >= costOf(quote, hold.maxTokens);

export const budgetLeft = ({ run }: Tree): number => run.limits.budget - run.usage.usd;

/** The least with which the call is worth making. A search may read as much as any has in this run. */
export const leastFor = ({ run }: Tree, quote: Quote): number =>
  Math.max(costOf(quote, quote.minTokens), quote.searchUsd ? run.dearestSearchUsd : 0);

export function setHold(tree: Tree, node: Node, hold: Hold | null): void {
  const { holds } = tree;
  holds.count += Number(!!hold) - Number(!!node.hold);
  holds.usd = holds.count ? holds.usd + (hold?.usd ?? 0) - (node.hold?.usd ?? 0) : 0;
  node.hold = hold;
}

/** Holds the worst case if it fits. Only a call that has no other to wait for goes with less, and has all that is left. */
export function tryToHold(tree: Tree, node: Node, quote: Quote): Hold | null {
  setHold(tree, node, null);
  const left = budgetLeft(tree);
  const alone = tree.holds.count === 0;
  const room = alone ? left : left * HOLDABLE_SHARE - tree.holds.usd;
  const { inputUsd, usdPerToken, searchUsd = 0 } = quote;
  const worst = costOf(quote, quote.maxTokens) + searchUsd;
  if (worst > room && !(alone && leastFor(tree, quote) <= room)) return null;
  const affordable = Math.max(quote.minTokens, Math.floor((room - inputUsd) / usdPerToken));
  const maxTokens = worst <= room ? quote.maxTokens : Math.min(quote.maxTokens, affordable);
  setHold(tree, node, { usd: Math.min(worst, room), maxTokens, inputUsd, usdPerToken });
  return node.hold;
}

export function charge(tree: Tree, node: Node, model: string, usage: Usage): void {
  const { run } = tree;
  setHold(tree, node, null);
  node.usage = addUsage(node.usage, usage);
  run.usage = addUsage(run.usage, usage);
  if (usage.searches) run.dearestSearchUsd = Math.max(run.dearestSearchUsd, usage.usd);
  run.usageByModel[model] = addUsage(run.usageByModel[model] ?? NO_USAGE, usage);
  touch(tree, node);
}

/** A lost call is charged what it can have cost by the time that its step's next heartbeat was due. */
export function chargeLostCall(tree: Tree, node: Node): void {
  const { hold, model, calledAt = 0 } = node;
  if (!hold || !model) return;
  const lasted = Math.max(tree.heard.get(node) ?? 0, calledAt) + HEARTBEAT_MS - calledAt;
  const usd = hold.inputUsd + Math.min(hold.maxTokens, lasted * TOP_TOKENS_PER_MS) * hold.usdPerToken;
  charge(tree, node, model, { ...NO_USAGE, calls: 1, usd });
}
