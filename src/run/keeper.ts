import { postQuestions } from '../delivery/post.ts';
import { shareBackoff } from '../dispatch/backoff.ts';
import { sendSteps } from '../dispatch/queue.ts';
import type { Env } from '../env.ts';
import { Fault, messageOf } from '../errors.ts';
import { advance, overdue, tick } from '../tree/advance.ts';
import { markPublished } from '../tree/control.ts';
import { HEARTBEAT_MS } from '../tree/limits.ts';
import { giveGrace, type Start, startTree } from '../tree/open.ts';
import { pause } from '../tree/setbacks.ts';
import type { Tree } from '../tree/state.ts';
import { listRun } from './catalog.ts';
import { publish } from './publish.ts';
import { Store } from './store.ts';

export type Event<Result> = (tree: Tree, now: number) => Result;

/** Keeps a run's tree: applies each event, stores the result, and carries out the commands that follow. */
export class Keeper {
  readonly store: Store;
  readonly #ctx: DurableObjectState;
  readonly #env: Env;
  readonly #watchers = new Set<() => void>();
  #tree: Tree | undefined;
  #alarmAt = Infinity;
  #outgoing: string[] = [];
  #sending = false;
  #publishing = false;
  #gathering: { events: Event<void>[]; applied: Promise<void> } | undefined;

  constructor(ctx: DurableObjectState, env: Env) {
    this.#ctx = ctx;
    this.#env = env;
    this.store = new Store(ctx.storage);
  }

  get exists(): boolean {
    if (this.#tree) return true;
    this.#tree = this.store.load(Date.now());
    // An alarm that keeps failing is dropped, so any look at a stored run also sets it going.
    if (this.#tree?.run.endedAt === null) this.#wakeBy(Date.now());
    return this.#tree !== undefined;
  }

  get tree(): Tree {
    if (!this.exists) throw new Fault('There is no such run.', 'not_found');
    return this.#tree!;
  }

  start(start: Start): void {
    this.store.create();
    this.#tree = startTree(start, Date.now());
    this.apply(() => {});
    this.announce();
  }

  forget(): void {
    this.#tree = undefined;
    this.#alarmAt = Infinity;
  }

  apply<Result>(event: Event<Result>): Result {
    const { tree } = this;
    const now = Date.now();
    const result = event(tree, now);
    const commands = advance(tree, now);
    if (this.#save(tree)) for (const watcher of this.#watchers) watcher();
    this.#send(commands.send);
    if (commands.publish) this.#publish(tree);
    if (commands.tickAt !== null) this.#wakeBy(commands.tickAt);
    return result;
  }

  /** Applies an event with the others that arrive at the same moment, so that a fan-out's steps share commits. */
  async applyInCompany<Result>(event: Event<Result>): Promise<Result> {
    const events: Event<void>[] = [];
    const applyAll = () => {
      this.#gathering = undefined;
      this.apply((tree, now) => events.forEach((gathered) => gathered(tree, now)));
    };
    const gathering = (this.#gathering ??= { events, applied: scheduler.wait(0).then(applyAll) });
    let result: Result;
    gathering.events.push((tree, now) => void (result = event(tree, now)));
    await gathering.applied;
    return result!;
  }

  onAlarm(): void {
    const goesOn = this.exists && this.tree.run.endedAt === null;
    const isLate = Date.now() - this.#alarmAt > HEARTBEAT_MS;
    this.#alarmAt = Infinity;
    if (!goesOn) return;
    this.apply((tree, now) => {
      if (isLate) giveGrace(tree, now);
      tick(tree, now);
    });
    this.#send(overdue(this.tree, Date.now()));
    this.announce();
  }

  /** Brings what spans runs up to date, off the steps' path. Each tick does it again, so one that fails is no loss. */
  announce(): void {
    // Publishing lists the ending, and a later word that the run is going would overwrite it.
    if (this.tree.run.ending) return;
    this.inBackground(listRun(this.#env, this.tree));
    this.inBackground(postQuestions(this.#env, this.tree));
    this.sharePauses();
  }

  sharePauses(): void {
    const share = async ({ pauses }: Tree) => {
      const shared = await shareBackoff(this.#env, pauses);
      if (!shared.size || !this.exists) return;
      this.apply((tree) => shared.forEach((until, model) => pause(tree, model, until)));
    };
    this.inBackground(share(this.tree));
  }

  /** Resolves as soon as the tree meets a condition, or after `ms`. */
  async until(isMet: (tree: Tree) => boolean, ms: number): Promise<void> {
    const { tree } = this;
    if (ms <= 0 || isMet(tree)) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const watcher = () => isMet(tree) && resolve();
    const timer = setTimeout(resolve, ms);
    this.#watchers.add(watcher);
    await promise;
    this.#watchers.delete(watcher);
    clearTimeout(timer);
  }

  inBackground(work: Promise<unknown>): void {
    this.#ctx.waitUntil(work.catch((error: unknown) => console.error(error)));
  }

  #wakeBy(time: number): void {
    if (time >= this.#alarmAt) return;
    this.#alarmAt = time;
    void this.#ctx.storage.setAlarm(time);
  }

  #save(tree: Tree): boolean {
    try {
      return this.store.save(tree);
    } catch (error) {
      // Memory is now ahead of storage. Start again from what is stored.
      this.#ctx.abort(messageOf(error));
      throw error;
    }
  }

  /** What becomes ready during one send joins the next, so that groups fill up under load. */
  #send(nodes: string[]): void {
    for (const node of nodes) this.#outgoing.push(node);
    if (this.#sending || !this.#outgoing.length) return;
    this.#sending = true;
    const sent = sendSteps(this.#env, this.tree.run.id, this.#outgoing.splice(0)).finally(() => {
      this.#sending = false;
      if (this.#tree) this.#send([]);
    });
    this.inBackground(sent);
  }

  #publish(tree: Tree): void {
    if (this.#publishing) return;
    this.#publishing = true;
    const endedAt = Date.now();
    const published = publish(this.#env, this.store, tree, endedAt)
      .then(() => this.apply(() => markPublished(tree, endedAt)))
      .finally(() => (this.#publishing = false));
    this.inBackground(published);
  }
}
