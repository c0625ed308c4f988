import { type Branch, pathTo } from '../../client/tree.ts';
import { nodeLink } from '../route.ts';

export const Path = ({ run, branch }: { run: string; branch: Branch }) => (
  <nav class="path clip" aria-label="Path from the root">
    {pathTo(branch).map(({ node }) => (
      <a key={node.id} href={nodeLink(run, node.id)} title={node.label}>
        {node.agent}
      </a>
    ))}
  </nav>
);
