import type { NodeView } from '../tree/views.ts';

const NODES_AT_ONCE = 1000;

function* piecesOf({ nodes, ...rest }: { nodes: NodeView[] }): Generator<string, void> {
  yield `${JSON.stringify(rest).slice(0, -1)},"nodes":[`;
  for (let at = 0; at < nodes.length; at += NODES_AT_ONCE)
    yield `${at ? ',' : ''}${JSON.stringify(nodes.slice(at, at + NODES_AT_ONCE)).slice(1, -1)}`;
  yield ']}';
}

/** A view as JSON. A large tree's is a stream, as its text would outgrow RPC's 32 MiB and crowd the isolate. */
export function bodyOf(view: { nodes: NodeView[] }): string | ReadableStream<Uint8Array> {
  if (view.nodes.length <= NODES_AT_ONCE) return JSON.stringify(view);
  const pieces = piecesOf(view);
  return new ReadableStream({
    pull(controller) {
      const { done, value } = pieces.next();
      if (done) controller.close();
      else controller.enqueue(new TextEncoder().encode(value));
    },
  });
}
