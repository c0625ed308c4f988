import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { tokensOf } from '../client/tree.ts';
import { dollars } from '../format.ts';
import { LONGEST_SEARCH } from '../search.ts';
import type { RunStatus, RunSummary } from '../tree/views.ts';
import { useLoad, useNow, useTitle } from './hooks.ts';
import { entriesOf } from './library/entries.ts';
import { Await, Empty, Status, Text, When } from './parts/basics.tsx';
import { go, libraryLink, replace, runLink, runsLink, type RunsQuery } from './route.ts';
import { deliveriesOf } from './run/deliveries.tsx';
import { compact, worked } from './words.ts';

const PAGE = 50;
const REFRESH_MS = 2000;
/** A search may read every stored row. */
const SEARCH_REFRESH_MS = 15_000;
const TYPING_MS = 200;

const STATES: Record<RunStatus | 'active', string> = {
  active: 'Active',
  running: 'Running',
  waiting: 'Waiting',
  done: 'Done',
  partial: 'Partial',
  failed: 'Failed',
  cancelled: 'Cancelled',
};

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
      <span class="number time">{worked(run.createdAt, run, now)}</span>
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

function Filters({ filter, runs }: { filter: RunsQuery; runs: RunSummary[] }) {
  const { agent, status, active, q = '' } = filter;
  const [typed, setTyped] = useState(q);
  useLayoutEffect(() => setTyped(q), [q]);
  useEffect(() => {
    if (typed === q) return undefined;
    const timer = setTimeout(() => replace(runsLink({ ...filter, q: typed })), TYPING_MS);
    const stop = () => clearTimeout(timer);
    addEventListener('hashchange', stop);
    return () => (stop(), removeEventListener('hashchange', stop));
  }, [typed, runsLink(filter)]);
  const choose = (changes: RunsQuery) => go(runsLink({ ...filter, q: typed, ...changes }));

  const listing = useLoad((api) => api.agents(), []).value;
  const known = listing ? entriesOf(listing).map(({ name }) => name) : [];
  // A run may be of an agent that is no longer in the library.
  const agents = new Set([...known, ...runs.map((run) => run.agent), ...(agent ? [agent] : [])]);
  return (
    <search class="filters">
      <input
        type="search"
        aria-label="Search the runs"
        placeholder="Search prompt, agent, id or reason"
        maxlength={LONGEST_SEARCH}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <select
        aria-label="State"
        value={status ?? (active ? 'active' : '')}
        onChange={({ currentTarget: { value } }) =>
          choose(value === 'active' ? { status: '', active: 'true' } : { status: value, active: '' })
        }
      >
        <option value="">Any state</option>
        {Object.entries(STATES).map(([value, label]) => (
          <option value={value}>{label}</option>
        ))}
      </select>
      <select aria-label="Agent" value={agent ?? ''} onChange={(event) => choose({ agent: event.currentTarget.value })}>
        <option value="">Any agent</option>
        {[...agents].toSorted().map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </search>
  );
}

/** Keeps the scroll in the history's entry, and goes back to it when the list named `loaded` has come. */
function useKeptScroll(loaded?: string) {
  useLayoutEffect(() => {
    if (!loaded) return undefined;
    const main = document.querySelector('main')!;
    main.scrollTop = (history.state as { scroll?: number } | null)?.scroll ?? 0;
    const left = new AbortController();
    const keep = () => history.replaceState({ scroll: main.scrollTop }, '');
    for (const event of ['scrollend', 'click']) addEventListener(event, keep, { capture: true, signal: left.signal });
    return () => left.abort();
  }, [loaded]);
}

const NoRuns = ({ filter }: { filter: RunsQuery }) =>
  Object.values(filter).some(Boolean) ? (
    <Empty title="No run matches">
      <a href={runsLink()}>See all runs</a>
    </Empty>
  ) : (
    <Empty title="No runs yet">
      <p>
        Start one from the <a href={libraryLink()}>library</a>, or with <code>edaha run</code>. It will show here as it
        happens.
      </p>
    </Empty>
  );

export function RunsPage({ query }: { query: URLSearchParams }) {
  const { shown, agent, status, active, q }: RunsQuery = Object.fromEntries(query);
  const filter = { agent, status, active, q };
  const list = runsLink(filter);
  const limit = Math.max(PAGE, Number.parseInt(shown ?? '') || 0);
  const load = useLoad(
    async (api) => ({
      list,
      runs: await api.runs({ limit: limit + 1, agent, status: status as RunStatus, active: Boolean(active), q }),
    }),
    [list, limit],
    q ? SEARCH_REFRESH_MS : REFRESH_MS,
  );
  useKeptScroll(load.value?.list === list ? list : undefined);
  useTitle('Runs');
  return (
    <div class="page stack">
      <div class="bar">
        <h1>Runs</h1>
        <a class="button primary end" href={libraryLink(agent)}>
          New run
        </a>
      </div>
      <Filters filter={filter} runs={load.value?.runs ?? []} />
      <Await load={load}>
        {({ runs }) =>
          runs.length === 0 ? (
            <NoRuns filter={filter} />
          ) : (
            <>
              <RunList runs={runs.slice(0, limit)} />
              {runs.length > limit && (
                <button onClick={() => replace(runsLink({ ...filter, shown: String(limit + PAGE) }), history.state)}>
                  Show older runs
                </button>
              )}
            </>
          )
        }
      </Await>
    </div>
  );
}
