import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import type { Client } from '../../client/index.ts';
import { dollars } from '../../format.ts';
import type { RunSummary } from '../../tree/views.ts';
import { forgetDrafts } from '../drafts.ts';
import { useNow } from '../hooks.ts';
import { Facts, Meter, Problem, Status, Text, When } from '../parts/basics.tsx';
import { type Form, useForm } from '../parts/forms.tsx';
import { LimitFields, limitsIn } from '../parts/limits.tsx';
import { go, libraryLink, runLink, runsLink } from '../route.ts';
import { budgetOf, compact, worked } from '../words.ts';
import type { Live } from './follow.ts';

interface Confirmation {
  verb: string;
  tone: 'primary' | 'danger';
  work: (client: Client, form: Form) => Promise<unknown>;
  children: (form: Form) => ComponentChildren;
}

/** A button that asks before it acts. */
function Confirmed({ verb, tone, work, children }: Confirmation) {
  const dialog = useRef<HTMLDialogElement>(null);
  const form = useForm();
  const close = () => dialog.current?.close();
  return (
    <>
      <button onClick={() => (form.reset(), dialog.current?.showModal())}>{verb}</button>
      <dialog ref={dialog} class="card" aria-label={`${verb} this run`}>
        <form class="stack" {...form.sends((client) => work(client, form).then(close))}>
          <h2>{verb} this run?</h2>
          {children(form)}
          <Problem error={form.error} />
          <div class="bar">
            <button type="button" class="end" onClick={close}>
              Not now
            </button>
            <button class={tone} aria-busy={form.busy}>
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
        {() => <p class="muted">Finished work is kept.</p>}
      </Confirmed>
    );
  }
  const needed = run.resume?.limits;
  async function erase(api: Client) {
    await api.delete(id);
    forgetDrafts(`runs/${id}/`);
    go(runsLink());
  }
  return (
    <>
      <Confirmed verb="Delete" tone="danger" work={erase}>
        {() => <p class="muted">Its report, files and records go for good.</p>}
      </Confirmed>
      {needed && (
        <Confirmed
          verb="Resume"
          tone="primary"
          work={async (api, form) => api.resume(id, limitsIn(form, needed)).then(refresh)}
        >
          {(form) => (
            <>
              <p class="muted">
                Only what is unfinished is done again.
                {Object.keys(needed).length > 0 && ' It needs higher limits to get further, and those are filled in.'}
              </p>
              <LimitFields form={form} current={run.limits} filled={needed} />
            </>
          )}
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
      {dollars(usage.usd)} <small>of {budgetOf(limits.budget)}</small>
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
        Time: worked(run.createdAt, run, now),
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
      <div class="bar wraps actions">
        <Actions live={live} offerReport={offerReport} />
      </div>
    </header>
  );
}
