// The run's side of a change to its files.
import type { Keeper } from '../run/keeper.ts';
import { withFiles } from '../step/receipt.ts';
import { touch, write } from '../tree/state.ts';
import { claimedNode } from '../tree/steps.ts';
import type { Commit } from './changes.ts';

export function commit(keeper: Keeper, { changes, entry, ...claim }: Commit): 'made' | 'stale' | 'superseded' {
  const { store } = keeper;
  return keeper.apply((tree) => {
    const node = claimedNode(tree, claim);
    if (!node) return 'superseded';
    if (store.entry(node.id, entry.key) === entry.data) return 'made';
    if (!store.files.apply(node.id, changes)) return 'stale';
    write(tree, node.id, entry.key, entry.data);
    // The step may be lost before it can say what it wrote.
    const written = changes.filter(({ body }) => body).map(({ path }) => path);
    node.receipt = withFiles(node.receipt, written);
    touch(tree, node);
    return 'made';
  });
}
