import { dollars, modelName } from '../../format.ts';
import type { NodeView } from '../../tree/views.ts';
import { Mark, Text } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { compact, elapsed, worked } from '../words.ts';
import type { Clock } from './clock.ts';
import { isUnverified, type Row } from './rows.ts';
import { ROW_HEIGHT } from './window.ts';

/** The timeline runs from the run's start to the moment `to`. */
export interface Span {
  clock: Clock;
  to: number;
}

const percent = (part: number, { clock, to }: Span) => `${(100 * part) / Math.max(1, clock(to))}%`;

const stretch = (from: number, to: number, span: Span) => ({
  left: percent(span.clock(from), span),
  width: percent(Math.max(0, span.clock(to) - span.clock(from)), span),
});

function Bar({ node: { createdAt, startedAt, endedAt }, span }: { node: NodeView; span: Span }) {
  const end = endedAt ?? span.to;
  return (
    <span class="lane">
      <i class="queue" style={stretch(createdAt, startedAt ?? end, span)} />
      {startedAt !== null && <i class="work" style={stretch(startedAt, end, span)} />}
    </span>
  );
}

export const Heads = ({ span }: { span: Span }) => (
  <div class="row heads" aria-hidden>
    <span>Agent and task</span>
    <span class="model">Model</span>
    <span class="number tokens">Tokens</span>
    <span class="number cost">Cost</span>
    <span class="number time">Time</span>
    <span class="axis">
      {[0, 0.5, 1].map((part) => (
        <span>{part ? elapsed(part * span.clock(span.to)) : '0'}</span>
      ))}
    </span>
  </div>
);

interface Props {
  row: Row;
  index: number;
  span: Span;
  open: boolean;
  critical: boolean;
  asking: boolean;
  selected: boolean;
  current: boolean;
  onToggle: () => void;
  onChoose: () => void;
}

export function TreeRow({
  row: { branch, level },
  index,
  span,
  open,
  critical,
  asking,
  selected,
  current,
  ...on
}: Props) {
  const { node, descendants } = branch;
  return (
    <div
      id={`node-${node.id}`}
      class={`row is-${node.status}`}
      role="treeitem"
      aria-level={level + 1}
      aria-expanded={descendants > 0 ? open : undefined}
      aria-selected={selected}
      aria-description={critical ? 'on the critical path' : undefined}
      data-critical={critical}
      data-current={current}
      style={{ top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px`, '--level': level }}
      onClick={on.onChoose}
    >
      <span class="name" title={node.error ?? undefined}>
        <span class="twist" onClick={descendants > 0 ? (event) => (event.stopPropagation(), on.onToggle()) : undefined}>
          {descendants > 0 && <Icon name="chevron" />}
        </span>
        <Mark status={node.status} />
        <span class="task clip">
          <b>{node.agent}</b> <Text class="muted">{node.label}</Text>
        </span>
        {node.error && <Text class="cause clip bad">{node.error}</Text>}
        {descendants > 0 && (
          <span class="tag" title="Nodes under it">
            {descendants.toLocaleString('en')}
          </span>
        )}
        {asking && <span class="tag warn">needs you</span>}
        {isUnverified(node) && <span class="tag warn">unverified</span>}
        {node.retries.length > 0 && <span class="tag">retried</span>}
      </span>
      <span class="model clip muted">{modelName(node.model)}</span>
      <span class="number tokens muted">{branch.tokens > 0 && compact(branch.tokens)}</span>
      <span class="number cost">{branch.usd > 0 && dollars(branch.usd)}</span>
      <span class="number time muted">{node.startedAt !== null && worked(node.startedAt, node, span.to)}</span>
      <Bar node={node} span={span} />
    </div>
  );
}
