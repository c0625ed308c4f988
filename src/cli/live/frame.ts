import { styleText } from 'node:util';
import type { Tree } from '../../client/tree.ts';
import { count, dollars, duration, modelName } from '../../format.ts';
import type { NodeStatus, RunSummary } from '../../tree/views.ts';
import { oneLine } from '../output.ts';
import { table } from '../table.ts';
import { BY_INTEREST, type Row, rowsOf } from './tree.ts';

const COLOURS = {
  queued: 'dim',
  running: 'cyan',
  waiting: 'yellow',
  done: 'green',
  failed: 'red',
  cancelled: 'dim',
} as const satisfies Record<NodeStatus, string>;

interface Screen {
  width: number;
  height: number;
  now: number;
  /** Adds a column of node ids. */
  ids?: boolean;
}

function cellsOf(row: Row, now: number): string[] {
  if ('hidden' in row) {
    const groups = Object.groupBy(row.hidden, ({ node }) => node.status);
    const tally = BY_INTEREST.flatMap((status) => (groups[status] ? `${groups[status].length} ${status}` : []));
    const usd = row.hidden.reduce((sum, branch) => sum + branch.usd, 0);
    return ['', `${row.lines}${row.hidden.length} more: ${tally.join(', ')}`, '', '', '', dollars(usd)];
  }
  const { node, descendants, usd } = row.branch;
  const retry = node.status === 'waiting' && descendants === 0 ? node.retries.at(-1) : undefined;
  const note = node.error ?? retry?.reason ?? node.label;
  return [
    node.status,
    row.lines + oneLine(note ? `${node.agent}: ${note}` : node.agent),
    oneLine(modelName(node.model)),
    descendants > 0 ? `+${descendants}` : '',
    node.startedAt === null ? '' : duration((node.endedAt ?? now) - node.startedAt - node.idleMs),
    dollars(usd),
  ];
}

/** A row for each node that fits: state, agent and task, model, descendants, time, and cost with its descendants'. */
export function drawTree(tree: Tree, { width, height, now, ids }: Screen): string[] {
  const rows = rowsOf(tree, height).map((row) => {
    const [status = '', ...cells] = cellsOf(row, now);
    // Room for the longest state, so that columns stay put as states change.
    return [status.padEnd('cancelled'.length), ...cells, ...(ids ? ['branch' in row ? row.branch.node.id : ''] : [])];
  });
  return table(rows, { width, numeric: [3, 4, 5], elastic: 1 });
}

export const colour = (line: string) =>
  line.replace(/^[a-z]+(?= )/, (state) => styleText(COLOURS[state as NodeStatus], state, { stream: process.stderr }));

export const lengthOf = (run: RunSummary, now: number) => duration((run.endedAt ?? now) - run.createdAt - run.idleMs);

export function describeRun(run: RunSummary, now: number) {
  const cost = run.rehearsal ? `rehearsal, would cost about ${dollars(run.usage.usd)}` : dollars(run.usage.usd);
  return `${run.status}: ${count(run.nodeCount, 'node')}, ${count(run.usage.calls, 'model call')}, ${lengthOf(run, now)}, ${cost}`;
}
