const nameOf = ({ functionName, url, lineNumber }) =>
  `${functionName || '(anonymous)'}${url && ` ${url.split('/').at(-1)}:${lineNumber + 1}`}`;

/**
 * Each function's share of a CPU profile's samples: `own`, and `total` with all that it calls.
 * Samples are counted and their intervals ignored, as workerd takes none while it is idle.
 */
export function functionsIn({ nodes, samples }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const hits = Map.groupBy(samples, (id) => id);
  const functions = new Map();

  function visit({ id, callFrame, children = [] }, callers) {
    const name = nameOf(callFrame);
    if (!functions.has(name)) functions.set(name, { name, own: 0, total: 0 });
    const own = (hits.get(id)?.length ?? 0) / samples.length;
    const total = children.reduce((sum, child) => sum + visit(byId.get(child), [...callers, name]), own);
    functions.get(name).own += own;
    if (!callers.includes(name)) functions.get(name).total += total;
    return total;
  }

  visit(nodes[0], []);
  return [...functions.values()].slice(1);
}
