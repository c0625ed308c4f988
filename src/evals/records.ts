import pLimit from 'p-limit';
import type { Client } from '../client/index.ts';
import { SEARCHER } from '../tree/messages.ts';
import type { CallView, NodeDetail, RunView } from '../tree/views.ts';

export interface RunRecord {
  run: RunView;
  /** By id, for each node that made a call. */
  details: Map<string, NodeDetail>;
}

const AT_ONCE = 16;

export function readRecords(client: Client, ids: string[]): Promise<RunRecord[]> {
  const limit = pLimit(AT_ONCE);
  const read = async (id: string) => {
    const whole = await limit(() => client.run(id));
    // A search is its caller's tool call, and no agent to judge.
    const run = { ...whole, nodes: whole.nodes.filter(({ agent }) => agent !== SEARCHER) };
    const callers = run.nodes.filter(({ receipt }) => receipt.calls > 0);
    const details = await limit.map(callers, (node) => client.node(id, node.id));
    return { run, details: new Map(details.map((detail) => [detail.id, detail])) };
  };
  return Promise.all([...new Set(ids)].map(read));
}

export const callsOf = (node: NodeDetail): CallView[] => node.turns.flatMap(({ calls }) => calls);
