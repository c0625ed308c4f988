import type { Branch, Tree } from '../../client/tree.ts';
import type { NodeStatus } from '../../tree/views.ts';

/** Which nodes get a row when not all can. */
export const BY_INTEREST: NodeStatus[] = ['running', 'waiting', 'failed', 'queued', 'cancelled', 'done'];

/** A node's row, or the row that stands for those of its siblings that have none. */
export type Row = { lines: string } & ({ branch: Branch } | { hidden: Branch[] });

/** Shares out the rows level by level. A small family is shown whole, and leaves its spare rows to larger ones. */
function shareRows(root: Branch, height: number): Map<Branch, Set<Branch>> {
  const shown = new Map<Branch, Set<Branch>>();
  let room = height - 1;
  for (let level = [root]; level.length > 0;) {
    const parents = level.filter(({ children }) => children.length > 0);
    level = [];
    for (const [index, parent] of parents.sort((a, b) => a.children.length - b.children.length).entries()) {
      const share = Math.min(parent.children.length, Math.floor(room / (parents.length - index)));
      if (share === 0) continue;
      room -= share;
      const ranked = BY_INTEREST.flatMap((status) => parent.children.filter(({ node }) => node.status === status));
      const chosen = share === ranked.length ? ranked : ranked.slice(0, share - 1);
      shown.set(parent, new Set(chosen));
      level = level.concat(chosen);
    }
  }
  return shown;
}

/** The tree from top to bottom, in at most `height` rows. */
export function rowsOf(tree: Tree, height: number): Row[] {
  const [root] = tree.values();
  if (!root || height < 1) return [];
  const shown = shareRows(root, height);

  function* below(parent: Branch, indent: string): Generator<Row> {
    const chosen = shown.get(parent);
    if (!chosen) return;
    const visible = parent.children.filter((child) => chosen.has(child));
    const hidden = parent.children.filter((child) => !chosen.has(child));
    for (const branch of visible) {
      const last = hidden.length === 0 && branch === visible.at(-1);
      yield { lines: indent + (last ? '└ ' : '├ '), branch };
      yield* below(branch, indent + (last ? '  ' : '│ '));
    }
    if (hidden.length > 0) yield { lines: `${indent}└ `, hidden };
  }
  return [{ lines: '', branch: root }, ...below(root, '')];
}
