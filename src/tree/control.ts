// The rules for what people tell a run.
import { Fault } from '../errors.ts';
import { startOf } from '../format.ts';
import type { Limits } from '../library/definition.ts';
import { noteRound, whyFutile } from './ending.ts';
import { end, reopen, wakeIfSettled } from './nodes.ts';
import { type Node, ROOT, type Tree, touch, write } from './state.ts';
import type { Delivery } from './views.ts';

export function cancel(tree: Tree, now: number): void {
  end(tree, { status: 'cancelled', reason: 'The run was cancelled.' }, now);
}

function startRound(tree: Tree, message: string | null, now: number): Node {
  const { run } = tree;
  run.idleMs += now - run.endedAt!;
  Object.assign(run, { round: run.round + 1, ending: null, endedAt: null, workedMs: 0, clockAt: now });
  noteRound(tree, 'start', { kind: message === null ? 'resume' : 'message', message, startedAt: now });
  return tree.nodes.get(ROOT)!;
}

/** Takes the messages from this round on out of the root's history. Their rounds stay on record. */
function withdrawMessages(tree: Tree, from: number): void {
  const { conversation } = tree.run;
  for (const round of conversation.messages) if (round >= from) write(tree, ROOT, `message:${round}`, null);
  conversation.messages = conversation.messages.filter((round) => round < from);
}

export function mustHaveEnded({ run }: Tree): void {
  if (run.endedAt === null) throw new Fault('The run is still going. Wait for it to end, or cancel it.', 'conflict');
}

export interface Resumption {
  limits: Partial<Limits>;
  /** The digest of today's agent files. */
  definitions: string;
  unattended?: boolean | undefined;
}

/** Reopens the root alone. Each node reopens the unfinished children that it asks for again. */
export function resume(tree: Tree, { limits, definitions, unattended }: Resumption, now: number): void {
  const { run } = tree;
  const { conversation } = run;
  mustHaveEnded(tree);
  if (run.ending?.status === 'done') throw new Fault('The run is done; there is nothing to resume.', 'conflict');
  const futile = whyFutile(run, limits, definitions);
  if (futile) throw new Fault(futile, 'conflict');
  // Until the task itself is done, that is what a resume is for, and not what was said of its flawed answer.
  if (!conversation.wasDone && conversation.answeredIn !== null) withdrawMessages(tree, conversation.answeredIn + 1);
  delete conversation.stoppedBy;
  conversation.isFollowUp &&= conversation.wasDone;
  Object.assign(run, { limits: { ...run.limits, ...limits }, limitMet: null, needs: {} });
  Object.assign(run.options, { definitions, unattended: unattended ?? run.options.unattended });
  reopen(tree, startRound(tree, null, now), true, now);
}

/** Answers the agent that has the person's ear, or else continues the root's conversation. */
export function addMessage(tree: Tree, text: string, isFromOrigin: boolean, now: number): void {
  const asked = tree.asking.values().flatMap(({ questions }) => questions);
  const handoff = asked.find(({ kind }) => kind === 'message');
  if (handoff) return answer(tree, handoff.id, text);
  mustHaveEnded(tree);
  const { run } = tree;
  const { conversation } = run;
  const { model, status } = tree.nodes.get(ROOT)!;
  if (model === null)
    throw new Fault(`${run.agent} runs steps and holds no conversation. Start a new run.`, 'conflict');
  const isUnanswered = status !== 'done';
  if (isUnanswered && conversation.isFollowUp) withdrawMessages(tree, conversation.messages.at(-1) ?? Infinity);
  const { status: ended, reason } = run.ending!;
  conversation.followsCancel = ended === 'cancelled';
  // A task that a limit stopped stays unfinished, whatever is then said about it.
  if (ended === 'partial' && conversation.answeredIn === null)
    Object.assign(conversation, { answeredIn: run.round, stoppedBy: reason });
  const root = startRound(tree, text, now);
  conversation.messages.push(run.round);
  conversation.isFollowUp = true;
  run.limitMet = conversation.stoppedBy ?? null;
  if (run.post) run.post.isAside = !isFromOrigin;
  write(tree, ROOT, `message:${run.round}`, JSON.stringify(text));
  reopen(tree, root, isUnanswered, now);
}

/** What a step finds under `answer:QUESTION`. */
export interface Answer {
  text: string;
  /** Nobody answered in time. */
  expired: boolean;
  isApproval?: boolean;
}

export function closeQuestion(tree: Tree, node: Node, id: string, given: Answer): void {
  node.questions = node.questions.filter((question) => question.id !== id);
  if (!node.questions.length) tree.asking.delete(node);
  write(tree, node.id, `answer:${id}`, JSON.stringify(given));
  touch(tree, node);
  wakeIfSettled(tree, node);
}

function whyClosed(id: string, earlier: Answer | undefined): string {
  if (!earlier) return `No question ${id} is open: there is no such question, or its round has ended.`;
  if (earlier.expired) return 'Too late: nobody answered in time.';
  if (earlier.isApproval) return earlier.text === 'yes' ? 'Already approved.' : 'Already denied.';
  return `Already answered: ${startOf(earlier.text, 200)}`;
}

/** `earlierAnswer` looks for the answer that a closed question had. */
export function answer(tree: Tree, id: string, text: string, earlierAnswer?: () => Answer | undefined): void {
  for (const node of tree.asking) {
    const question = node.questions.find((open) => open.id === id);
    if (!question) continue;
    const given = question.kind === 'approval' ? text.trim().toLowerCase() : text;
    if (question.kind === 'approval' && given !== 'yes' && given !== 'no') {
      throw new Fault('An approval is answered with "yes" or "no".');
    }
    return closeQuestion(tree, node, id, { text: given, expired: false, isApproval: question.kind === 'approval' });
  }
  throw new Fault(whyClosed(id, earlierAnswer?.()), 'conflict');
}

/** The report is stored: the ending may be shown. */
export function markPublished(tree: Tree, now: number): void {
  const { status, reason } = tree.run.ending!;
  tree.run.endedAt = now;
  noteRound(tree, 'end', { status, reason, endedAt: now });
}

export function noteDeliveries(tree: Tree, deliveries: Delivery[], revision: number): void {
  const { post } = tree.run;
  if (!post || revision <= post.revision) return;
  Object.assign(post, { deliveries, revision });
  touch(tree);
}
