// What a run hands to its outbox.
import type { Env } from '../env.ts';
import type { Agent, Destination } from '../library/definition.ts';
import { summaryOf } from '../tree/show.ts';
import type { Post, RunState, Tree } from '../tree/state.ts';
import type { Origin } from '../tree/views.ts';
import { outboxNamed } from './outbox.ts';

/** More than any chat shows; a webhook gets this much, and a link to the rest. */
const LONGEST_SENT = 200_000;

/** Undefined for a run that has nothing to send, as a rehearsal never has. */
export function postFor(env: Env, agent: Agent, deliver?: boolean | Destination[], origin?: Origin): Post | undefined {
  const destinations = deliver === true ? agent.deliver : deliver || [];
  if (env.EDAHA_REHEARSAL || (!destinations.length && !origin)) return undefined;
  return { destinations, origin: origin ?? null, deliveries: [], revision: 0 };
}

const isForOrigin = ({ post, conversation }: RunState) =>
  Boolean(post?.origin) && !(conversation.isFollowUp && post?.isAside);

/** The person who asked hears of any ending. The others hear of no empty answer, cancel or follow-up. */
export async function postReport(env: Env, ended: Tree, report: string): Promise<void> {
  const { post, id, ending, conversation } = ended.run;
  if (!post) return;
  const isForAll = report.trim() && ending?.status !== 'cancelled' && !conversation.isFollowUp;
  const destinations = isForAll ? post.destinations : [];
  if (!destinations.length && !isForOrigin(ended.run)) return;
  const isCut = report.length > LONGEST_SENT;
  const markdown = report.slice(0, LONGEST_SENT).toWellFormed();
  await outboxNamed(env, id).post({ kind: 'report', markdown, isCut, run: summaryOf(ended) }, destinations);
}

export async function postQuestions(env: Env, { run, asking }: Tree): Promise<void> {
  if (isForOrigin(run) && asking.size > 0) await outboxNamed(env, run.id).watch();
}
