// What a finished trial did, from the run's own records.
import pLimit from 'p-limit';
import type { Client } from '../../client/index.ts';
import { SEARCHER } from '../../tree/messages.ts';
import type { Ending, NodeDetail, RunView } from '../../tree/views.ts';
import type { Action, Evidence } from './checks.ts';
import { type Conversation, repliesIn } from './conversation.ts';

/** The words of failures that say nothing about the agents: a bad key, a spend limit, or an API that stayed down. */
const OUTAGE = /ANTHROPIC_API_KEY|Anthropic account|\(gave up after \d+ tries\)/;

const personLeft = ({ run, exchanges }: Conversation) =>
  run.status === 'cancelled' && exchanges.some(({ said }) => said === null);

const outageIn = ({ reason, nodes }: RunView): string | undefined =>
  [reason, ...nodes.map(({ error }) => error)].find((error): error is string => OUTAGE.test(error ?? ''));

export function whyUnscored(conversation: Conversation): string | undefined {
  const { run } = conversation;
  return outageIn(run) ?? (run.status === 'cancelled' && !personLeft(conversation) ? 'It was cancelled.' : undefined);
}

const actionsOf = ({ agent, model, turns }: NodeDetail): Action[] =>
  turns.flatMap(({ calls }) =>
    calls
      // A step that is pending was never reached.
      .filter(({ status }) => status !== 'skipped' && (status !== 'pending' || model !== null))
      .map(({ tool: name, args, status }): Action => {
        return { name, args, agent, status, ...((model === null || 'each' in args) && { templated: true }) };
      }),
  );

/** `timed` is false for a trial that was interrupted, whose time would include the interruption. */
export async function evidenceOf(client: Client, conversation: Conversation, timed: boolean): Promise<Evidence> {
  const { run, exchanges, idleMs } = conversation;
  const details = await pLimit(6).map(run.nodes, ({ id }) => client.node(run.id, id));
  const startedAt = run.nodes[0]?.startedAt ?? run.createdAt;
  return {
    ending: personLeft(conversation) ? 'done' : (run.status as Ending),
    reason: run.reason,
    replies: repliesIn(exchanges),
    actions: details.flatMap(actionsOf),
    agents: Object.keys(run.usageByAgent).filter((agent) => agent !== SEARCHER),
    calls: run.usage.calls,
    usd: run.usage.usd,
    seconds: timed ? Math.max(0, run.endedAt! - startedAt - idleMs) / 1000 : null,
  };
}
