import type { Claim, Hold, Packed } from './messages.ts';
import { overloadedModels } from './setbacks.ts';
import type { Node, RunOptions, Tree } from './state.ts';

/** All that a node's first step needs. Later steps also read its journal. */
export interface Job extends Claim {
  run: string;
  /** The run's root agent. */
  root: string;
  round: number;
  options: RunOptions;
  agent: string;
  model: string | null;
  depth: number;
  deepest: number;
  task: Packed;
  hasJournal: boolean;
  rewind: boolean;
  /** This round began with a message, and not with a resume. */
  isMessage: boolean;
  /** The round before that message was cancelled. */
  wasCancelled: boolean;
  hasStrayEffects: boolean;
  /** The size of its next call in bytes was more than the budget covers, so it goes by a count of tokens. */
  mustCount: boolean;
  basis: string;
  lane: string;
  outdated: boolean;
  /** The models to pass over if there is a fallback, the one most worth another try first. */
  overloaded: string[];
  hold: Hold | null;
}

export const jobFor = (tree: Tree, node: Node, task: Packed): Job => ({
  node: node.id,
  claim: node.claim,
  run: tree.run.id,
  root: tree.run.agent,
  round: tree.run.round,
  options: tree.run.options,
  agent: node.agent,
  model: node.model,
  depth: node.depth,
  deepest: tree.run.limits.depth,
  task,
  hasJournal: node.claim > 1,
  rewind: node.rewind,
  isMessage: tree.run.conversation.messages.at(-1) === tree.run.round,
  wasCancelled: tree.run.conversation.followsCancel === true,
  hasStrayEffects: tree.strays.size > 0,
  mustCount: node.quote?.input === 'counted' || (node.quote?.input === 'rough' && !node.hold),
  basis: node.basis,
  lane: node.lane,
  outdated: node.outdated,
  overloaded: overloadedModels(tree),
  hold: node.hold,
});
