import { WorkerEntrypoint } from 'cloudflare:workers';
import type { Host } from '../dispatch/shift.ts';
import type { Env } from '../env.ts';
import { Fault, isFault, messageOf } from '../errors.ts';
import type { Task } from '../library/definition.ts';
import { definitionOf } from '../library/reach.ts';
import { type Deployed, definitionsFor } from '../run/deployed.ts';
import { unpack } from '../run/packing.ts';
import { readJournal } from '../run/read.ts';
import { servedTools } from '../tools/mcp/listing.ts';
import type { Job } from '../tree/job.ts';
import { HEARTBEAT_MS } from '../tree/limits.ts';
import { SEARCHER, type Settlement } from '../tree/messages.ts';
import { ROOT } from '../tree/state.ts';
import type { Conclusion } from './answer.ts';
import type { Bounds } from './bounds.ts';
import { driveByModel } from './by-model.ts';
import { driveBySteps } from './by-steps.ts';
import type { StepContext } from './context.ts';
import { type Frame, frameFor } from './frame.ts';
import { Journal } from './journal.ts';
import { Link, Superseded } from './link.ts';
import { briefed } from './prompts.ts';
import { receiptOf } from './receipt.ts';
import { forgetChangedSteps } from './rewind.ts';
import { driveSearch, searchFrame } from './search.ts';
import type { TaskLinks } from './seen.ts';

/** A runner's alarm, which keeps it alive, ends at 15 minutes. */
const LONGEST_STEP_MS = 14 * 60_000;

async function newFrame(env: Env, world: Deployed, job: Job, link: Link, bounds?: Bounds): Promise<Frame> {
  const agent = definitionOf(world.library, job.agent);
  if (!agent) throw new Fault(`The agent ${job.agent} is no longer defined. Restore its file, then resume the run.`);
  const place = {
    isRoot: job.node === ROOT,
    atDeepest: job.depth >= job.deepest,
    bounds,
    timezone: job.options.timezone,
  };
  const served = job.options.rehearsal ? [] : await servedTools(env, agent);
  const { frame, hash, data } = frameFor(world, agent, place, served);
  link.add({ kind: 'frame', hash, data });
  return frame;
}

/** These are no part of a history, so a resume can change them for a node that has one. */
function withTodaysLimits(frame: Frame, { library }: Deployed): Frame {
  const { maxTokens, maxTurns, fallbackModel } = definitionOf(library, frame.agent.name) ?? frame.agent;
  return { ...frame, agent: { ...frame.agent, maxTokens, maxTurns, fallbackModel } };
}

function conclusionOf(error: unknown): Conclusion {
  if (isFault(error)) return { kind: 'failed', error: error.message };
  return { kind: 'retry', trouble: 'internal', reason: `Its step met an error: ${messageOf(error)}` };
}

/** Most steps end before the first heartbeat. One that does not listens for word from it, and shows its prompt. */
function stopSignal(host: Host, link: Link): { signal: AbortSignal } & Disposable {
  const controller = new AbortController();
  const stop = () => controller.abort();
  let word: (Promise<void> & Partial<Disposable>) | undefined;
  let timer = setTimeout(() => {
    word = host.stopped();
    word.then(stop, stop);
    link.flushSoon();
    timer = setTimeout(stop, LONGEST_STEP_MS);
  }, HEARTBEAT_MS / 2);
  return {
    signal: controller.signal,
    [Symbol.dispose]() {
      clearTimeout(timer);
      word?.[Symbol.dispose]?.();
    },
  };
}

/** One step of one node, in a Worker invocation of its own. */
export class Step extends WorkerEntrypoint<Env> {
  /** Gives the step's last message, or null when it has lost its claim. */
  async run(job: Job, host: Host): Promise<Settlement | null> {
    const link = new Link(this.env, job);
    using stopping = stopSignal(host, link);
    let step: StepContext | undefined;
    let conclusion: Conclusion;
    try {
      step = await this.#open(job, host, link, stopping.signal);
      const { steps } = step.frame.agent;
      if (job.agent === SEARCHER) conclusion = await driveSearch(step);
      else conclusion = await (steps ? driveBySteps(step, steps) : driveByModel(step));
    } catch (error) {
      conclusion = conclusionOf(error);
    }
    const { receipt: found = {}, ...outcome } = conclusion;
    return link
      .close(outcome, step && receiptOf(step.journal, step.frame, job.model, found))
      .catch((error: unknown) => {
        if (error instanceof Superseded) return null;
        throw error;
      });
  }

  async #open(job: Job, host: Host, link: Link, signal: AbortSignal): Promise<StepContext> {
    const { env, ctx } = this;
    const world = await definitionsFor(env, { root: job.root, ...job.options });
    const stored = job.hasJournal ? await readJournal<Frame>(env, job.run, job.node) : undefined;
    const journal = new Journal(stored?.entries ?? new Map(), link);
    // A node that has done nothing yet takes today's definition, so that mending a file and resuming works.
    const isBound =
      journal.ids('turn').length + journal.ids('children').length > 0 || journal.results.some(({ error }) => !error);
    // So do resumed steps, as no model has a history that rests on them.
    const former = job.rewind && definitionOf(world.library, job.agent)?.steps && stored?.frame?.agent.steps;
    const {
      bounds,
      links = {},
      again,
      work = '',
      ...task
    } = await unpack<Task & { bounds?: Bounds; links?: TaskLinks; again?: number; work?: string }>(
      env.BUCKET,
      job.task,
    );
    const kept =
      job.agent === SEARCHER
        ? searchFrame(task)
        : isBound && !former && stored?.frame && withTodaysLimits(stored.frame, world);
    const frame = kept || (await newFrame(env, world, job, link, bounds));
    if (former) forgetChangedSteps(journal, former, frame.agent.steps!);
    return {
      ...world,
      env,
      job,
      link,
      journal,
      task: briefed(world.library, frame.agent, task, job.run, job.node === ROOT),
      links,
      work,
      isRetry: again !== undefined,
      frame,
      openCalls: stored?.openCalls ?? new Set(),
      signal,
      startedAt: Date.now(),
      inTurn: (request) => host.inTurn(request),
      later: (work) => ctx.waitUntil(work),
    };
  }
}
