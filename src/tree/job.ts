import type { Claim, Hold, Packed } from './messages.ts';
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
  overloads: number;
  hold: Hold | null;
}

export const jobFor = ({ run }: Tree, node: Node, task: Packed): Job => ({
  node: node.id,
  claim: node.claim,
  run: run.id,
  root: run.agent,
  round: run.round,
  options: run.options,
  agent: node.agent,
  model: node.model,
  depth: node.depth,
  deepest: run.limits.depth,
  task,
  hasJournal: node.claim > 1,
  rewind: node.rewind,
  overloads: node.overloads,
  hold: node.hold,
});
