// The rules for what people tell a run.
import { Fault } from '../errors.ts';
import type { Limits } from '../library/definition.ts';
import { end, reopen, wakeIfSettled } from './nodes.ts';
import { type Node, ROOT, type Tree, touch, write } from './state.ts';
import type { Delivery } from './views.ts';

export function cancel(tree: Tree, now: number): void {
  end(tree, 'cancelled', 'The run was cancelled.', now);
}

function startRound(tree: Tree, now: number): Node {
  const { run } = tree;
  Object.assign(run, { round: run.round + 1, ending: null, limitMet: null, endedAt: null, workedMs: 0, clockAt: now });
  return tree.nodes.get(ROOT)!;
}

export function mustHaveEnded({ run }: Tree): void {
  if (run.endedAt === null) throw new Fault('The run is still going. Wait for it to end, or cancel it.', 'conflict');
}

/** Reopens the root alone. Each node reopens the unfinished children that it asks for again. */
export function resume(tree: Tree, limits: Partial<Limits>, definitions: string, now: number): void {
  mustHaveEnded(tree);
  if (tree.run.ending?.status === 'done') throw new Fault('The run is done; there is nothing to resume.', 'conflict');
  Object.assign(tree.run.limits, limits);
  tree.run.options.definitions = definitions;
  reopen(tree, startRound(tree, now), true);
}

/** Answers the agent that has the person's ear, or else continues the root's conversation. */
export function addMessage(tree: Tree, text: string, now: number): void {
  const asked = tree.asking.values().flatMap(({ questions }) => questions);
  const handoff = asked.find(({ kind }) => kind === 'message');
  if (handoff) return answer(tree, handoff.id, text);
  mustHaveEnded(tree);
  if (tree.nodes.get(ROOT)!.model === null) {
    throw new Fault(`${tree.run.agent} runs steps and holds no conversation. Start a new run.`, 'conflict');
  }
  const root = startRound(tree, now);
  write(tree, ROOT, `message:${tree.run.round}`, JSON.stringify(text));
  reopen(tree, root, root.status !== 'done');
}

/** What a step finds under `answer:QUESTION`. */
export interface Answer {
  text: string;
  /** Nobody answered in time, and `text` is the question's default. */
  expired: boolean;
}

export function closeQuestion(tree: Tree, node: Node, id: string, given: Answer): void {
  node.questions = node.questions.filter((question) => question.id !== id);
  if (!node.questions.length) tree.asking.delete(node);
  write(tree, node.id, `answer:${id}`, JSON.stringify(given));
  touch(tree, node);
  wakeIfSettled(tree, node);
}

export function answer(tree: Tree, id: string, text: string): void {
  for (const node of tree.asking) {
    const question = node.questions.find((open) => open.id === id);
    if (!question) continue;
    const given = question.kind === 'approval' ? text.trim().toLowerCase() : text;
    if (question.kind === 'approval' && given !== 'yes' && given !== 'no') {
      throw new Fault('An approval is answered with "yes" or "no".');
    }
    return closeQuestion(tree, node, id, { text: given, expired: false });
  }
  throw new Fault(`No question ${id} is open: it was answered, it expired, or the run ended.`, 'conflict');
}

/** The report is stored: the ending may be shown. */
export function markPublished(tree: Tree, now: number): void {
  tree.run.endedAt = now;
  touch(tree);
}

export function noteDeliveries(tree: Tree, deliveries: Delivery[], revision: number): void {
  const { post } = tree.run;
  if (!post || revision <= post.revision) return;
  Object.assign(post, { deliveries, revision });
  touch(tree);
}
