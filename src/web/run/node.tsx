import { useLayoutEffect, useRef } from 'preact/hooks';
import { type Branch, tokensOf } from '../../client/tree.ts';
import { count, dollars, modelName } from '../../format.ts';
import type { NodeDetail, NodeStatus, NodeView } from '../../tree/views.ts';
import { useLoad } from '../hooks.ts';
import { Await, Facts, Fold, Notice, type Parent, Problem, Status, Tags, Text, Verbatim } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { go, runLink } from '../route.ts';
import { compact, elapsed, unreversed } from '../words.ts';
import type { Clock } from './clock.ts';
import type { Live } from './follow.ts';
import { Path } from './path.tsx';
import { isUnverified } from './rows.ts';
import { Turn } from './turn.tsx';

const REFRESH_MS: Partial<Record<NodeStatus, number>> = { running: 1000, waiting: 5000 };

const Part = ({ title, children }: Parent & { title: string }) => (
  <section class="stack tight">
    <h3 class="eyebrow">{title}</h3>
    {children}
  </section>
);

const Lines = ({ of }: { of: string[] }) => (
  <ul class="lines">
    {of.map((line) => (
      <li>
        <Text>{unreversed(line)}</Text>
      </li>
    ))}
  </ul>
);

function Receipt({ branch: { node, descendants, usd }, clock }: { branch: Branch; clock: Clock }) {
  const { usage, receipt, startedAt, endedAt } = node;
  const cached = usage.cacheReadTokens > 0 ? ` (${compact(usage.cacheReadTokens)} cached)` : '';
  return (
    <Facts
      of={{
        Model: usage.calls > 0 ? `${modelName(node.model)}, ${count(usage.calls, 'call')}` : modelName(node.model),
        Time:
          startedAt !== null &&
          endedAt !== null &&
          `${elapsed(endedAt - startedAt - node.idleMs)}, after ${elapsed(clock(startedAt) - clock(node.createdAt))} in the queue`,
        Tokens: tokensOf(usage) > 0 && `${compact(usage.inputTokens)} in${cached}, ${compact(usage.outputTokens)} out`,
        Cost:
          dollars(usage.usd) + (descendants > 0 ? `; ${dollars(usd)} with ${count(descendants, 'node')} below` : ''),
        'Tool calls':
          receipt.calls > 0 && `${receipt.calls}${receipt.failedCalls > 0 ? `, ${receipt.failedCalls} failed` : ''}`,
        Fetched: receipt.pagesFetched > 0 && count(receipt.pagesFetched, 'page'),
        Searches: usage.searches,
        Wrote: receipt.filesWritten.length > 0 && <Lines of={receipt.filesWritten} />,
        Notes: receipt.notes.length > 0 && <Lines of={receipt.notes} />,
      }}
    />
  );
}

const retriesOf = ({ retries, createdAt }: NodeView, clock: Clock) =>
  retries.map(({ at, reason }) => `After ${elapsed(clock(at) - clock(createdAt))}: ${reason}`);

const Effect = ({ of, showRound }: { of: NodeDetail['effects'][number]; showRound: boolean }) => (
  <div class="effect">
    <div class="bar">
      <b>{of.tool}</b>
      {showRound && <span class="tag">round {of.round}</span>}
      {of.outcome === null && <span class="tag warn">outcome unknown</span>}
    </div>
    <Text class="id muted">{of.args}</Text>
    {of.outcome && <Text>{of.outcome}</Text>}
  </div>
);

function Journal({ live, detail }: { live: Live; detail: NodeDetail }) {
  const { task, system, tools, turns, rejected, effects, answer } = detail;
  const hasInput = Object.keys(task.input).length > 0;
  return (
    <>
      {answer !== null && (
        <Part title="Answer">
          {typeof answer === 'string' ? <Markdown text={answer} /> : <Verbatim value={answer} />}
        </Part>
      )}
      {effects.length > 0 && (
        <Part title="Side effects">
          {effects.map((effect) => (
            <Effect of={effect} showRound={live.run.round > 1} />
          ))}
        </Part>
      )}
      <Part title="Prompt">
        {task.prompt ? <Verbatim value={task.prompt} /> : !hasInput && <p class="hint">It was given no prompt.</p>}
        {hasInput && (
          <Fold title="Input" open={!task.prompt}>
            <Verbatim value={task.input} />
          </Fold>
        )}
        {system && (
          <Fold title="System prompt and tools">
            <Verbatim value={system} />
            <Tags names={tools} />
          </Fold>
        )}
      </Part>
      {turns.map((turn, at) => (
        <Part key={at} title={detail.model === null ? `Step ${at + 1}` : `Turn ${at + 1}`}>
          <Turn live={live} node={detail.id} turn={turn} />
        </Part>
      ))}
      {rejected !== null && (
        <Part title="A reply that could not be used">
          <Verbatim value={rejected} />
        </Part>
      )}
    </>
  );
}

const focusTree = () => document.querySelector<HTMLElement>('[role=tree]')?.focus();

export function NodePanel({ live, branch }: { live: Live; branch: Branch }) {
  const { node } = branch;
  const { id } = live.run;
  const load = useLoad((api) => api.node(id, node.id), [node.status, node.endedAt], REFRESH_MS[node.status]);
  const panel = useRef<HTMLElement>(null);
  // Where the panel covers the tree, the keyboard goes with it.
  useLayoutEffect(() => {
    if (getComputedStyle(panel.current!).position === 'fixed') panel.current!.focus();
  }, []);
  function close() {
    // The tree can take the focus only once the panel has gone.
    addEventListener('hashchange', () => setTimeout(focusTree), { once: true });
    go(runLink(id));
  }
  return (
    <aside
      ref={panel}
      class="node"
      aria-label="Node"
      tabindex={-1}
      onKeyDown={({ key }) => key === 'Escape' && close()}
    >
      <header class="bar">
        <Path run={id} branch={branch} />
        <button class="quiet end" aria-label="Close" onClick={close}>
          <Icon name="close" />
        </button>
      </header>
      <div class="stack">
        <div>
          <div class="bar wraps">
            <h2>{node.agent}</h2>
            <Status status={node.status} />
          </div>
          <Text class="muted">{node.label}</Text>
        </div>
        <Problem error={node.error} />
        {isUnverified(node) && (
          <Notice tone="warn">
            Unverified: it gave links that were in nothing it read.
            <Lines of={node.receipt.unverifiedLinks} />
          </Notice>
        )}
        <Part title="Receipt">
          <Receipt branch={branch} clock={live.clock} />
        </Part>
        {node.retries.length > 0 && (
          <Part title="Retries">
            <Lines of={retriesOf(node, live.clock)} />
          </Part>
        )}
        <Await load={load}>{(detail) => <Journal live={live} detail={detail} />}</Await>
      </div>
    </aside>
  );
}
