import type { Hold, Quote } from './messages.ts';
import { type Node, type Tree, touch } from './state.ts';
import { addUsage, NO_USAGE } from './usage.ts';
import type { Usage } from './views.ts';

/** Calls in flight never hold all that is left, so a crash that loses them all leaves something to finish with. */
const HOLDABLE_SHARE = 0.9;

const worstCase = (quote: Quote, tokens = quote.maxTokens): number => quote.inputUsd + tokens * quote.usdPerToken;

export const covers = (hold: Hold | null, quote: Quote): hold is Hold =>
  hold !== null && hold.maxTokens >= quote.minTokens && hold.usd >= worstCase(quote, hold.maxTokens);

export function setHold(tree: Tree, node: Node, hold: Hold | null): void {
  const { holds } = tree;
  holds.count += Number(!!hold) - Number(!!node.hold);
  holds.usd = holds.count ? holds.usd + (hold?.usd ?? 0) - (node.hold?.usd ?? 0) : 0;
  node.hold = hold;
}

/** Holds the worst case if it fits. Only a call that has no other to wait for is given a shorter reply. */
export function tryToHold(tree: Tree, node: Node, quote: Quote): Hold | null {
  setHold(tree, node, null);
  const left = tree.run.limits.budget - tree.run.usage.usd;
  const alone = tree.holds.count === 0;
  const room = alone ? left : left * HOLDABLE_SHARE - tree.holds.usd;
  const fits = worstCase(quote) <= room;
  const maxTokens = fits ? quote.maxTokens : Math.floor((room - quote.inputUsd) / quote.usdPerToken);
  if (fits || (alone && maxTokens >= quote.minTokens))
    setHold(tree, node, { usd: worstCase(quote, maxTokens), maxTokens });
  return node.hold;
}

export function charge(tree: Tree, node: Node, model: string, usage: Usage): void {
  const { run } = tree;
  setHold(tree, node, null);
  node.usage = addUsage(node.usage, usage);
  run.usage = addUsage(run.usage, usage);
  run.usageByModel[model] = addUsage(run.usageByModel[model] ?? NO_USAGE, usage);
  touch(tree, node);
}

/** Nobody knows what a lost call cost, so it costs all that was held for it. */
export function chargeLostCall(tree: Tree, node: Node): void {
  if (node.hold && node.model) charge(tree, node, node.model, { ...NO_USAGE, calls: 1, usd: node.hold.usd });
}
