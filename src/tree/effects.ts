// The run's record of what its tools have changed in the world outside.
import type { EffectReport } from './messages.ts';
import { type Effect, EFFECTS, hasFinished, isWhole, type Node, parentOf, type Tree, write } from './state.ts';

function lineageOf(tree: Tree, id: string): Node[] {
  const lineage = [];
  for (let node = tree.nodes.get(id); node; node = parentOf(tree, node)) lineage.push(node);
  return lineage;
}

export function indexEffect(tree: Tree, effect: Effect): void {
  tree.effects.set(effect.key, effect);
  for (const { id } of lineageOf(tree, effect.holder?.node ?? effect.node)) {
    tree.effectsBelow.set(id, (tree.effectsBelow.get(id) ?? new Set()).add(effect));
  }
}

function save(tree: Tree, effect: Effect, changes: Partial<Effect>): void {
  indexEffect(tree, Object.assign(effect, changes));
  write(tree, EFFECTS, effect.key, JSON.stringify(effect));
}

export function recordEffect(tree: Tree, node: Node, { call, ...report }: EffectReport, now: number): void {
  const made = { ...report, node: node.id, round: tree.run.round, at: now, holder: null };
  save(tree, tree.effects.get(report.key) ?? made, { outcome: report.outcome, holder: { node: node.id, call } });
}

export function dropEffect(tree: Tree, key: string): void {
  const effect = tree.effects.get(key);
  if (!effect) return;
  tree.effects.delete(key);
  write(tree, EFFECTS, key, null);
}

/** Notes that the effects of this node, and of those below it, may have been left behind. */
export function noteStrays(tree: Tree, node: Node): void {
  for (const effect of tree.effectsBelow.get(node.id) ?? []) tree.strays.add(effect);
}

export function releaseEffects(tree: Tree, node: Node, keptCalls: string[]): void {
  const kept = new Set(keptCalls);
  for (const effect of tree.effectsBelow.get(node.id) ?? []) {
    if (effect.holder?.node === node.id && !kept.has(effect.holder.call)) save(tree, effect, { holder: null });
  }
  noteStrays(tree, node);
}

/** The effects of work that was taken back, or that fell short before `node` began or below it. Oldest first. */
export function strayEffects(tree: Tree, node: Node): Effect[] {
  const found: Effect[] = [];
  for (const effect of tree.strays) {
    const lineage = effect.holder ? lineageOf(tree, effect.holder.node) : [];
    const isTakenBack = !effect.holder || lineage.some(({ detached }) => detached);
    const flawed = lineage.find((one) => hasFinished(one) && !isWhole(one));
    if (tree.effects.get(effect.key) !== effect || !(isTakenBack || flawed)) tree.strays.delete(effect);
    // A sibling that was started beside the flawed node has work of its own, however alike its calls are.
    else if (isTakenBack || lineage.includes(node) || node.createdAt > flawed!.endedAt!) found.push(effect);
  }
  return found.sort((a, b) => a.at - b.at);
}

/** The stray effect that this call would repeat, which becomes its own. It may be asked again. */
export function adoptEffect(tree: Tree, node: Node, call: string, hash: string): Effect | undefined {
  const isHeld = ({ holder }: Effect) => holder?.node === node.id && holder.call === call;
  const held = tree.effectsBelow.get(node.id) ?? new Set();
  const effect =
    held.values().find((one) => one.hash === hash && isHeld(one) && tree.effects.get(one.key) === one) ??
    strayEffects(tree, node).find((one) => one.hash === hash);
  if (effect && !isHeld(effect)) save(tree, effect, { holder: { node: node.id, call } });
  return effect;
}
