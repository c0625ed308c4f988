import { useState } from 'preact/hooks';
import { tokensOf } from '../client/tree.ts';
import { dollars } from '../format.ts';
import type { RunSummary } from '../tree/views.ts';
import { useLoad, useNow, useTitle } from './hooks.ts';
import { Await, Empty, Status, Text, When } from './parts/basics.tsx';
import { libraryLink, runLink, runsLink } from './route.ts';
import { deliveriesOf } from './run/deliveries.tsx';
import { compact, elapsed } from './words.ts';

const PAGE = 50;
const REFRESH_MS = 2000;

function RunRow({ run, now }: { run: RunSummary; now: number }) {
  return (
    <a class="run-row" href={runLink(run.id)}>
      <Status status={run.status} />
      <span class="what clip">
        <b>{run.agent}</b>
        {run.rehearsal && <span class="tag">rehearsal</span>}
        {run.trial && <span class="tag">trial</span>}
        {deliveriesOf(run).some(({ status }) => status === 'failed') && <span class="tag bad">not delivered</span>}
        <Text class="muted">{run.questions[0]?.text ?? run.reason ?? run.prompt}</Text>
      </span>
      <span class="started muted">
        <When time={run.createdAt} />
      </span>
      <span class="number wide">{run.nodeCount.toLocaleString('en')}</span>
      <span class="number wide">{compact(tokensOf(run.usage))}</span>
      <span class="number time">{elapsed((run.endedAt ?? now) - run.createdAt)}</span>
      <span class="number cost">{dollars(run.usage.usd)}</span>
    </a>
  );
}

function RunList({ runs }: { runs: RunSummary[] }) {
  const now = useNow(
    runs.some(({ endedAt }) => endedAt === null),
    1000,
  );
  return (
    <div class="card run-list">
      <div class="run-row heads" aria-hidden>
        <span>State</span>
        <span>Agent</span>
        <span>Started</span>
        {['Nodes', 'Tokens', 'Time', 'Cost'].map((head, at) => (
          <span class={at < 2 ? 'number wide' : 'number'}>{head}</span>
        ))}
      </div>
      {runs.map((run) => (
        <RunRow key={run.id} run={run} now={now} />
      ))}
    </div>
  );
}

export function RunsPage({ agent, active }: { agent?: string; active: boolean }) {
  const [limit, setLimit] = useState(PAGE);
  const load = useLoad((api) => api.runs({ limit: limit + 1, agent, active }), [limit, agent, active], REFRESH_MS);
  useTitle('Runs');
  return (
    <div class="page stack">
      <div class="bar">
        <h1>{agent ? `Runs of ${agent}` : 'Runs'}</h1>
        <nav class="segments" aria-label="Which runs">
          <a href={runsLink({ agent })} aria-current={!active}>
            All
          </a>
          <a href={runsLink({ agent, active: 'true' })} aria-current={active}>
            Active
          </a>
        </nav>
        <a class="button primary end" href={libraryLink(agent)}>
          New run
        </a>
      </div>
      <Await load={load}>
        {(runs) =>
          runs.length === 0 ? (
            <Empty title={active ? 'Nothing is running' : 'No runs yet'}>
              <p>
                Start one from the <a href={libraryLink(agent)}>library</a>, or with <code>edaha run</code>. It will
                show here as it happens.
              </p>
            </Empty>
          ) : (
            <>
              <RunList runs={runs.slice(0, limit)} />
              {runs.length > limit && <button onClick={() => setLimit(limit + PAGE)}>Show older runs</button>}
            </>
          )
        }
      </Await>
    </div>
  );
}
