import { persist } from '../dispatch/persist.ts';
import type { Env } from '../env.ts';
import { fitsInline, firstPage, pack, PAGE_SIZE } from '../run/packing.ts';
import { runNamed } from '../run/run.ts';
import type { Claim, Fact, Hold, Outcome, Progress, Quote, Settlement } from '../tree/messages.ts';
import type { Job } from '../tree/job.ts';
import type { Receipt } from '../tree/views.ts';

/** Facts wait this long for company, and most leave with the step's outcome. */
const LINGER_MS = 25;

const sizeOf = (fact: Fact) => 300 + ('data' in fact ? fact.data.length : 0);

/** The step lost its claim: another has the node, or the run has ended. */
export class Superseded extends Error {}

/** A step's line to its run. Facts arrive in the order in which they were added, each once. */
export class Link {
  readonly claim: Claim;
  readonly #env: Env;
  readonly #run: string;
  readonly #pending: Fact[] = [];
  #sequence = 0;
  #last: Promise<unknown> = Promise.resolve();
  #linger: ReturnType<typeof setTimeout> | undefined;

  constructor(env: Env, { run, node, claim }: Job) {
    this.#env = env;
    this.#run = run;
    this.claim = { node, claim };
  }

  /** A stub that has met an error stays broken, so each call takes a new one. */
  get run() {
    return runNamed(this.#env, this.#run);
  }

  add(fact: Fact): void {
    this.#pending.push(fact);
  }

  /** For facts that should not wait for the step to end, should it go on for long. */
  flushSoon(): void {
    if (!this.#pending.length) return;
    // A failure here is met again by the next flush.
    this.#linger ??= setTimeout(() => void this.flush().catch(() => {}), LINGER_MS);
  }

  /** Resolves once every fact so far is stored. */
  async flush(): Promise<void> {
    await this.#inOrder(async () => {
      while (this.#pending.length) await this.#record();
    });
  }

  /** The money for a model call, or null when the call must wait. */
  reserve(quote: Quote): Promise<Hold | null> {
    return this.#inOrder(() => this.#record(quote));
  }

  /** The step's last message, for its runner to deliver. */
  close(outcome: Outcome, receipt: Receipt | undefined): Promise<Settlement> {
    return this.#inOrder(async () => {
      while (this.#pending.reduce((size, fact) => size + sizeOf(fact), 0) >= PAGE_SIZE / 2) await this.#record();
      return { ...(await this.#nextMessage()), receipt, outcome };
    });
  }

  /** Once one message fails, all later ones do. */
  #inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    clearTimeout(this.#linger);
    this.#linger = undefined;
    const done = this.#last.then(work);
    this.#last = done;
    return done;
  }

  async #nextMessage(): Promise<Progress> {
    const facts = this.#pending.splice(0, firstPage(this.#pending, sizeOf).length);
    for (const fact of facts) {
      if ('data' in fact && !fitsInline(fact.data))
        fact.data = await persist(() => pack(this.#env.BUCKET, this.#run, fact.data));
    }
    return { ...this.claim, sequence: ++this.#sequence, facts };
  }

  async #record(quote?: Quote): Promise<Hold | null> {
    const progress = await this.#nextMessage();
    const { heard, hold } = await persist(async () => this.run.record(progress, quote));
    if (!heard) throw new Superseded();
    return hold;
  }
}
