// Which nodes of a tree have a row.
import type { Branch } from '../../client/tree.ts';
import { folded } from '../../search.ts';
import type { NodeView } from '../../tree/views.ts';

export interface Row {
  branch: Branch;
  /** The root's is 0. */
  level: number;
}

export const isUnverified = ({ receipt }: NodeView) => receipt.unverifiedLinks.length > 0;

export const needsALook = (node: NodeView) => node.status === 'failed' || isUnverified(node);

export const mentions = ({ agent, label, error }: NodeView, words: string) =>
  folded(`${agent}: ${label} ${error ?? ''}`).includes(words);

/** From top to bottom: the nodes that are wanted and those above them, but for what lies under a closed one. */
export function rowsOf(root: Branch, closed: Set<Branch>, wanted: (branch: Branch) => boolean): Row[] {
  const rows: Row[] = [];
  function visit(branch: Branch, level: number) {
    const place = rows.push({ branch, level });
    for (const child of branch.children) visit(child, level + 1);
    if (rows.length === place && !wanted(branch)) rows.pop();
    else if (closed.has(branch)) rows.length = place;
  }
  visit(root, 0);
  return rows;
}
