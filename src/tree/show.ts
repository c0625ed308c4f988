import { remedyOf } from './ending.ts';
import type { Node, Tree } from './state.ts';
import { addUsage, NO_USAGE } from './usage.ts';
import type { NodeView, RunSummary, RunUpdate, RunView, Usage } from './views.ts';

export const viewOfNode = (node: Node): NodeView => ({
  id: node.id,
  parent: node.parent,
  order: node.order,
  agent: node.agent,
  label: node.label,
  depth: node.depth,
  model: node.model,
  status: node.status,
  summary: node.summary,
  error: node.error,
  usage: node.usage,
  receipt: node.receipt,
  retries: node.retries,
  createdAt: node.createdAt,
  startedAt: node.startedAt,
  endedAt: node.endedAt,
  idleMs: node.idleMs,
});

const QUESTIONS_SHOWN = 50;

export function summaryOf({ run, nodes, asking }: Tree): RunSummary {
  const ending = run.endedAt === null ? null : run.ending;
  const open = asking.values().flatMap((node) => node.questions);
  const questions = run.ending ? [] : open.take(QUESTIONS_SHOWN).toArray();
  return {
    id: run.id,
    agent: run.agent,
    prompt: run.prompt,
    status: ending?.status ?? (questions.length ? 'waiting' : 'running'),
    reason: ending?.reason ?? null,
    rehearsal: run.options.rehearsal,
    trial: run.options.trial,
    usage: run.usage,
    limits: run.limits,
    nodeCount: nodes.size,
    questions: questions.map(({ call: _call, ...question }) => question),
    questionCount: run.ending ? 0 : asking.values().reduce((sum, node) => sum + node.questions.length, 0),
    origin: run.post?.origin ?? null,
    deliveries: run.post?.deliveries ?? [],
    round: run.round,
    followUp: run.conversation.isFollowUp,
    resume: remedyOf(run),
    createdAt: run.createdAt,
    endedAt: run.endedAt,
    idleMs: run.idleMs,
  };
}

export function viewOf(tree: Tree, withNodes: boolean): Omit<RunView, 'answer'> {
  const byAgent = new Map<string, Usage>();
  for (const { agent, usage } of tree.nodes.values())
    byAgent.set(agent, addUsage(byAgent.get(agent) ?? NO_USAGE, usage));
  return {
    ...summaryOf(tree),
    usageByAgent: Object.fromEntries(byAgent),
    usageByModel: tree.run.usageByModel,
    nodes: withNodes ? Array.from(tree.nodes.values(), viewOfNode) : [],
  };
}

/** Each node's latest state stands for all of its changes, so a replay is never longer than the tree. */
export function updateSince(tree: Tree, revision: number): RunUpdate {
  const changed = tree.nodes.values().filter((node) => node.revision > revision);
  return { revision: tree.run.revision, run: summaryOf(tree), nodes: changed.map(viewOfNode).toArray() };
}
