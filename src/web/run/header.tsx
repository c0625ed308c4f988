import { useRef } from 'preact/hooks';
import type { Client } from '../../client/index.ts';
import { dollars } from '../../format.ts';
import type { RunSummary } from '../../tree/views.ts';
import { useAction, useNow } from '../hooks.ts';
import { Facts, Meter, type Parent, Problem, Status, Text, When } from '../parts/basics.tsx';
import { LimitFields, limitsIn } from '../parts/forms.tsx';
import { go, libraryLink, runLink, runsLink } from '../route.ts';
import { compact, elapsed } from '../words.ts';
import type { Live } from './follow.ts';

interface Confirmation extends Parent {
  verb: string;
  tone: 'primary' | 'danger';
  work: (client: Client, form: FormData) => Promise<unknown>;
}

/** A button that asks before it acts. */
function Confirmed({ verb, tone, work, children }: Confirmation) {
  const dialog = useRef<HTMLDialogElement>(null);
  const { submit, busy, error } = useAction();
  const close = () => dialog.current?.close();
  return (
    <>
      <button onClick={() => dialog.current?.showModal()}>{verb}</button>
      <dialog ref={dialog} class="card" aria-label={`${verb} this run`}>
        <form class="stack" onSubmit={submit((client, form) => work(client, form).then(close))}>
          <h2>{verb} this run?</h2>
          {children}
          <Problem error={error} />
          <div class="bar">
            <button type="button" class="end" onClick={close}>
              Not now
            </button>
            <button class={tone} aria-busy={busy}>
              {verb} run
            </button>
          </div>
        </form>
      </dialog>
    </>
  );
}

function Actions({ live: { run, refresh }, offerReport }: { live: Live; offerReport: boolean }) {
  const { id } = run;
  if (run.endedAt === null) {
    return (
      <Confirmed key="cancel" verb="Cancel" tone="danger" work={(api) => api.cancel(id)}>
        <p class="muted">Finished work is kept, and you can resume the run later.</p>
      </Confirmed>
    );
  }
  return (
    <>
      <Confirmed verb="Delete" tone="danger" work={(api) => api.delete(id).then(() => go(runsLink()))}>
        <p class="muted">Its report, files and records go for good.</p>
      </Confirmed>
      {run.status !== 'done' && (
        <Confirmed verb="Resume" tone="primary" work={(api, form) => api.resume(id, limitsIn(form)).then(refresh)}>
          <p class="muted">Only what is unfinished is done again. If the run met a limit, raise it here.</p>
          <LimitFields current={run.limits} />
        </Confirmed>
      )}
      {offerReport && (
        <a class="button primary" href={runLink(id, 'report')}>
          Read the report
        </a>
      )}
    </>
  );
}

function Figures({ run }: { run: RunSummary }) {
  const now = useNow(run.endedAt === null, 200);
  const { usage, limits } = run;
  const share = usage.usd / limits.budget;
  const spend = (
    <>
      {dollars(usage.usd)} <small>of ${limits.budget.toLocaleString('en', { maximumSignificantDigits: 6 })}</small>
      <Meter label="Spend against the budget" share={share} warn={share > 0.8} />
    </>
  );
  const tokens = (
    <>
      {compact(usage.inputTokens)} <small>in</small> {compact(usage.outputTokens)} <small>out</small>
    </>
  );
  return (
    <Facts
      class="figures"
      of={{
        Time: elapsed((run.endedAt ?? now) - run.createdAt),
        Nodes: run.nodeCount.toLocaleString('en'),
        'Model calls': usage.calls.toLocaleString('en'),
        Tokens: tokens,
        [run.rehearsal ? 'Would cost about' : 'Spend']: spend,
      }}
    />
  );
}

export function RunHeader({ live, offerReport }: { live: Live; offerReport: boolean }) {
  const { run } = live;
  return (
    <header class="about">
      <div class="bar wraps">
        <h1>
          <a href={libraryLink(run.agent)}>{run.agent}</a>
        </h1>
        <span role="status" aria-label="State of the run">
          <Status status={run.status} />
        </span>
        {run.rehearsal && <span class="tag">rehearsal</span>}
        {run.trial && <span class="tag">trial</span>}
        {run.origin && <span class="tag">from {run.origin.channel}</span>}
        {run.round > 1 && <span class="tag">round {run.round}</span>}
        <span class="hint">
          <When time={run.createdAt} /> <span class="id wide">· {run.id}</span>
        </span>
      </div>
      {run.prompt && <Text class="prompt clip muted">{run.prompt}</Text>}
      <Figures run={run} />
      <div class="bar actions">
        <Actions live={live} offerReport={offerReport} />
      </div>
    </header>
  );
}
