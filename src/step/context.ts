import type { Env } from '../env.ts';
import type { Task } from '../library/definition.ts';
import type { Deployed } from '../run/deployed.ts';
import type { Job } from '../tree/job.ts';
import type { ChildEnding } from './children.ts';
import type { Frame } from './frame.ts';
import type { Journal } from './journal.ts';
import type { Link } from './link.ts';
import type { TaskLinks } from './seen.ts';

/** Everything that one step of one node has to hand. */
export interface StepContext extends Deployed {
  env: Env;
  job: Job;
  task: Task;
  links: TaskLinks;
  /** An earlier child's answer to this task was of no use, so none is taken from the cache. */
  isRetry: boolean;
  /** The same for a node that takes this one's place after a resume, even if its task then comes out differently. */
  work: string;
  frame: Frame;
  journal: Journal;
  link: Link;
  /** The calls that had a child or a question open when the step began, and those that it has opened. */
  openCalls: Set<string>;
  /** How the children of the other calls ended, once asked for. */
  endings?: Promise<Map<string, ChildEnding | null>>;
  /** The size of the node's open questions, once it asks one. */
  openQuestionBytes?: number;
  /** Aborts on a cancel, a lost claim, or the step's time limit. */
  signal: AbortSignal;
  startedAt: number;
  /** Runs a request, up to its headers, when a connection is free. */
  inTurn: (request: () => Promise<void>) => Promise<void>;
  /** Keeps the invocation alive for work that nobody waits for. */
  later: (work: Promise<unknown>) => void;
}
