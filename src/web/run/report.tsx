// A run as a conversation: each round's question and report, and the form that starts another.
import { useEffect } from 'preact/hooks';
import type { Client } from '../../client/index.ts';
import { LONGEST_ANSWER } from '../../run/sizes.ts';
import type { Round, RunSummary } from '../../tree/views.ts';
import { useLoad } from '../hooks.ts';
import { Await, Empty, Fold, Problem, Status, Text } from '../parts/basics.tsx';
import { FieldProblem, textUpTo, useForm } from '../parts/forms.tsx';
import { Icon } from '../parts/icon.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { runLink } from '../route.ts';
import { save } from './files.tsx';
import type { Live } from './follow.ts';

const KINDS = { start: 'Start', resume: 'Resumed', message: 'Follow-up' };

function FollowUp({ live: { run, refresh } }: { live: Live }) {
  const form = useForm(`runs/${run.id}/message`);
  useEffect(form.dismiss, [run.endedAt]);
  async function send(api: Client) {
    await api.message(run.id, form.read('text', textUpTo(LONGEST_ANSWER, 'Write a message first.')));
    refresh();
  }
  return (
    <form class="stack tight" {...form.sends(send)}>
      <div class="composer">
        <textarea
          {...form.field('text')}
          rows={1}
          aria-label="Continue the conversation"
          placeholder="Continue the conversation"
        />
        <button class="primary" aria-busy={form.busy} disabled={run.endedAt === null}>
          Send
        </button>
      </div>
      <FieldProblem form={form} field="text" />
      <Problem error={form.error} />
    </form>
  );
}

function Written({ run: { id, agent }, round }: { run: RunSummary; round: number }) {
  const load = useLoad((api) => api.report(id, round), []);
  const file = `${agent.replace(/^\//, '')}-${id}${round > 1 ? `-${round}` : ''}.md`;
  return (
    <Await load={load}>
      {(report) =>
        report ? (
          <div class="card paper">
            <article>
              <Markdown text={report} />
            </article>
            <button class="quiet" onClick={() => save(file, report)}>
              <Icon name="download" /> Download Markdown
            </button>
          </div>
        ) : (
          <p class="card muted">The report is empty.</p>
        )
      }
    </Await>
  );
}

function RoundView({ run, of, redone }: { run: RunSummary; of: Round; redone: boolean }) {
  const { round, kind, message, status } = of;
  const report =
    status || round < run.round ? (
      <Written run={run} round={round} />
    ) : (
      <p class="card muted">
        Its report will show here. <a href={runLink(run.id)}>Watch the tree</a>
      </p>
    );
  return (
    <section class="stack tight" aria-label={`Round ${round}`}>
      {run.round > 1 && (
        <header class="bar">
          <h2 class="eyebrow">
            {round}. {KINDS[kind]}
          </h2>
          {(status || round === run.round) && <Status status={status ?? 'running'} />}
        </header>
      )}
      {message && <Text class="said">{message}</Text>}
      {redone ? <Fold title="Its report, from before the run was resumed">{report}</Fold> : report}
    </section>
  );
}

export function Report({ live }: { live: Live }) {
  const { run, tree, rounds } = live;
  if (run.round === 1 && run.endedAt === null) {
    return (
      <Empty title="No report yet">
        <p>
          It will show here when the run ends. <a href={runLink(run.id)}>Watch the tree</a>
        </p>
      </Empty>
    );
  }
  const converses = tree.values().next().value!.node.model !== null;
  return (
    <div class="page reading stack rounds">
      <Await load={rounds}>
        {(all) => {
          const lastResume = all.findLastIndex(
            ({ kind, status }) => kind === 'resume' && (status === 'done' || status === 'partial'),
          );
          return all.map((one, at) => (
            <RoundView key={one.round} run={run} of={one} redone={at < lastResume && one.kind !== 'message'} />
          ));
        }}
      </Await>
      {converses && <FollowUp live={live} />}
    </div>
  );
}
