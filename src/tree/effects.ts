// The run's record of what its tools have changed in the world outside.
import type { EffectReport } from './messages.ts';
import { type Effect, EFFECTS, type Node, parentOf, type Tree, touch, write } from './state.ts';

function lineageOf(tree: Tree, id: string): Node[] {
  const lineage = [];
  for (let node = tree.nodes.get(id); node; node = parentOf(tree, node)) lineage.push(node);
  return lineage;
}

const MOST_CLUES = 100;

/** The first words of a text, such as an order's number. */
export const cluesIn = (text: string): string[] => [
  ...new Set(
    text
      .matchAll(/[\p{L}\p{N}][\p{L}\p{N}_@-]*/gu)
      .take(MOST_CLUES)
      .map(([word]) => word),
  ),
];

export function indexEffect(tree: Tree, effect: Effect): void {
  tree.effects.set(effect.key, effect);
  const file = (index: Map<string, Set<Effect>>, key: string) =>
    index.set(key, (index.get(key) ?? new Set()).add(effect));
  const lineage = lineageOf(tree, effect.holder?.node ?? effect.node);
  for (const { id } of lineage) file(tree.effectsBelow, id);
  const clues = [effect.hash, ...(effect.steps ?? []), ...lineage.map(({ lane }) => lane), ...cluesIn(effect.args)];
  for (const clue of clues) file(tree.effectsByClue, clue);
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
  // It stays in the indexes, where nothing holds it and nothing is left it.
  effect.holder = null;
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

export function detach(tree: Tree, children: string[]): void {
  for (const child of children.flatMap((id) => tree.nodes.get(id) ?? [])) {
    child.detached = true;
    touch(tree, child);
    noteStrays(tree, child);
  }
}

/** Whether the effect's work was taken back, or failed before `node` began or below it. */
function isLeftTo(tree: Tree, node: Node, effect: Effect): boolean {
  if (!tree.strays.has(effect)) return false;
  const lineage = effect.holder ? lineageOf(tree, effect.holder.node) : [];
  const isTakenBack = !effect.holder || lineage.some(({ detached }) => detached);
  const failed = lineage.find(({ status }) => status === 'failed' || status === 'cancelled');
  if (tree.effects.get(effect.key) !== effect || !(isTakenBack || failed)) return !tree.strays.delete(effect);
  // A sibling that was started beside the failed node has work of its own, however alike its calls are.
  return isTakenBack || lineage.includes(node) || node.createdAt > failed!.endedAt!;
}

/** A node is told of this many stray effects whatever they are. A clue that more effects share says nothing. */
const FEW = 25;
const MOST_TOLD = 200;

/**
 * The stray effects that a node should know of, oldest first, and how many it has below it in all. Of many, those are
 * the ones below it, in its place in the tree, or with a word of its task, so that a fan-out is not told of every item.
 */
export function strayEffects(tree: Tree, node: Node, words: string[]): { effects: Effect[]; count: number } {
  const isLeft = (effect: Effect) => isLeftTo(tree, node, effect);
  const alike = [node.lane, ...words].flatMap((clue) => {
    const sharing = tree.effectsByClue.get(clue);
    return sharing && sharing.size <= FEW ? [...sharing] : [];
  });
  const nearby = tree.strays.size <= FEW ? tree.strays : (tree.effectsBelow.get(node.id) ?? []);
  const found = [...new Set([...alike, ...nearby])].filter(isLeft);
  return { effects: found.slice(0, MOST_TOLD).sort((a, b) => a.at - b.at), count: found.length };
}

/** The first stray effect with one of these clues, which becomes this call's own. It may be asked again. */
export function adoptEffect(tree: Tree, node: Node, call: string, clues: string[]): Effect | undefined {
  const isHeld = (effect: Effect) => effect.holder?.node === node.id && effect.holder.call === call;
  const candidates = (within: Set<Effect>) =>
    clues.flatMap((clue) => [...(tree.effectsByClue.get(clue)?.intersection(within) ?? [])]);
  const held = candidates(tree.effectsBelow.get(node.id) ?? new Set()).find(isHeld);
  const effect = held ?? candidates(tree.strays).find((stray) => isLeftTo(tree, node, stray));
  if (effect && !held) save(tree, effect, { holder: { node: node.id, call } });
  return effect;
}

/** Nothing makes these good: not a second call, nor taking the first one back. */
export const unknownOutcomes = ({ effects }: Tree): string[] => [
  ...new Set(effects.values().flatMap(({ tool, outcome }) => (outcome === null ? [`${tool}: outcome unknown.`] : []))),
];
