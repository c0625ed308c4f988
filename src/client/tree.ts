// A run's updates as a tree, for the terminal and the page.
import type { NodeView, Usage } from '../tree/views.ts';

/** A node, with the sums of everything under it. */
export interface Branch {
  node: NodeView;
  parent?: Branch;
  children: Branch[];
  descendants: number;
  /** Its own cost and its descendants'. */
  usd: number;
  /** Likewise, in and out. */
  tokens: number;
}

export type Tree = Map<string, Branch>;

export const tokensOf = ({ inputTokens, outputTokens }: Usage) => inputTokens + outputTokens;

/** Takes in new and changed nodes, parents first, at a cost that does not depend on the tree's size. */
export function grow(tree: Tree, nodes: NodeView[]): Tree {
  for (const node of nodes) {
    const known = tree.get(node.id);
    const parent = node.parent === null ? undefined : tree.get(node.parent);
    const branch = known ?? { node, parent, children: [], descendants: 0, usd: 0, tokens: 0 };
    const spent = node.usage.usd - (known?.node.usage.usd ?? 0);
    const used = tokensOf(node.usage) - (known ? tokensOf(known.node.usage) : 0);
    branch.node = node;
    branch.usd += spent;
    branch.tokens += used;
    if (!known) parent?.children.push(branch);
    tree.set(node.id, branch);
    for (let above = parent; above; above = above.parent) {
      above.usd += spent;
      above.tokens += used;
      if (!known) above.descendants++;
    }
  }
  return tree;
}

/** From the root down to this branch. */
export const pathTo = (branch: Branch): Branch[] => (branch.parent ? [...pathTo(branch.parent), branch] : [branch]);

const endOf = ({ node }: Branch) => node.endedAt ?? Number.MAX_SAFE_INTEGER;

/** The nodes that set the run's length: a node's last child to end, the last to end before that one was made, and so on. */
export function criticalPath(branch: Branch, path = new Set<Branch>()): Set<Branch> {
  path.add(branch);
  let before = Infinity;
  for (const child of branch.children.toSorted((a, b) => endOf(b) - endOf(a))) {
    if (endOf(child) > before) continue;
    criticalPath(child, path);
    before = child.node.createdAt;
  }
  return path;
}
