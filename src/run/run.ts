import { DurableObject } from 'cloudflare:workers';
import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';
import type { Task } from '../library/definition.ts';
import { unmarkUndelivered } from '../reuse/seen.ts';
import type { Ending } from '../step/entries.ts';
import * as control from '../tree/control.ts';
import { adoptEffect, strayEffects } from '../tree/effects.ts';
import { roundsOf } from '../tree/ending.ts';
import { type Job, jobFor } from '../tree/job.ts';
import { CLAIM_MS } from '../tree/limits.ts';
import type { Claim, Packed, Progress, Quote, Settlement } from '../tree/messages.ts';
import { openCalls } from '../tree/nodes.ts';
import type { Start } from '../tree/open.ts';
import { summaryOf, updateSince, viewOf, viewOfNode } from '../tree/show.ts';
import { FRAMES, ROOT, ROUNDS } from '../tree/state.ts';
import * as steps from '../tree/steps.ts';
import type { Delivery, Round } from '../tree/views.ts';
import { type Change, type Commit, STARTER } from '../workspace/changes.ts';
import { commit } from '../workspace/commit.ts';
import { listRun } from './catalog.ts';
import { erase, finishErasing } from './erase.ts';
import { type Event, Keeper } from './keeper.ts';
import { firstPage, unpack } from './packing.ts';
import { bodyOf } from './view-body.ts';

export const runNamed = (env: Env, id: string) => env.RUN.getByName(id);

/** For an id from outside. One of the wrong form never reaches a Durable Object. */
export function runWithId(env: Env, id: string) {
  if (!/^[0-9a-f]{16}$/.test(id)) throw new Fault('There is no such run.', 'not_found');
  return runNamed(env, id);
}

/** One run, and the only truth about it. The rules are in `tree/`; this is their door. */
export class Run extends DurableObject<Env> {
  readonly #keeper = new Keeper(this.ctx, this.env);

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    void finishErasing(ctx, env);
  }

  override alarm(): void {
    this.#keeper.onAlarm();
  }

  /** False when the run had already started. Its first step can ask for nothing until this has returned. */
  start(start: Start, files: Change[]): boolean {
    if (!this.#keeper.exists) {
      this.#keeper.start(start);
      return this.#keeper.store.files.apply(STARTER, files);
    }
    if (this.#keeper.tree.run.fingerprint !== start.fingerprint) {
      throw new Fault('This Idempotency-Key was used for a different request. Use a new key.', 'conflict');
    }
    return false;
  }

  // For runners and steps.

  async claim(ids: string[]): Promise<Job[]> {
    const keeper = this.#keeper;
    if (!keeper.exists) return [];
    return keeper.applyInCompany((tree, now) =>
      steps.claim(tree, ids, now).map((node) => jobFor(tree, node, keeper.store.entry(node.id, 'task')!)),
    );
  }

  renew(claims: Claim[]): string[] {
    return this.#keeper.apply((tree, now) => steps.renew(tree, claims, now));
  }

  /** With a quote, also asks for the money for a model call. */
  async record(progress: Progress, quote?: Quote) {
    const recorded = await this.#keeper.applyInCompany((tree, now) => ({
      heard: steps.record(tree, progress, now) !== undefined,
      hold: quote ? steps.reserve(tree, progress, quote, now) : null,
    }));
    this.#follow([progress]);
    return recorded;
  }

  allowFetches(claim: Claim, wanted: number): Promise<number> {
    return this.#keeper.applyInCompany((tree) => steps.allowFetches(tree, claim, wanted));
  }

  /** The effects of abandoned work that a node should know of. */
  strayEffects(node: string, words: string[]) {
    return strayEffects(this.#keeper.tree, this.#node(node), words);
  }

  /** The stray effect that a call would repeat, if there is one, with its stored result. */
  adoptEffect(claim: Claim, call: string, clues: string[]): { hash: string; data: Packed } | null {
    const effect = this.#keeper.apply((tree) => {
      const node = steps.claimedNode(tree, claim);
      return node && adoptEffect(tree, node, call, clues);
    });
    if (!effect) return null;
    return { hash: effect.hash, data: this.#keeper.store.entry(effect.node, `effect:${effect.key}`)! };
  }

  async settle(settlements: Settlement[]): Promise<void> {
    await this.#keeper.applyInCompany((tree, now) =>
      settlements.forEach((settlement) => steps.settle(tree, settlement, now)),
    );
    this.#follow(settlements);
    if (settlements.some(({ outcome }) => outcome.kind === 'retry')) this.#keeper.sharePauses();
  }

  #node(id: string) {
    const node = this.#keeper.tree.nodes.get(id);
    if (!node) throw new Fault('The run has no such node.', 'not_found');
    return node;
  }

  #follow(progress: Progress[]): void {
    if (progress.some(({ facts }) => facts.some(({ kind }) => kind === 'question'))) this.#keeper.announce();
  }

  /** A page of a node's journal. */
  journal(id: string, after = '') {
    const { tree, store } = this.#keeper;
    const node = this.#node(id);
    const frame = node.frame && !after ? store.entry(FRAMES, node.frame) : null;
    return { node: viewOfNode(node), frame, rows: store.entries(id, after), openCalls: openCalls(tree, node) };
  }

  /** As many of these entries as fit a page. */
  entries(node: string, keys: string[]): (Packed | null)[] {
    const found = keys.values().map((key) => this.#keeper.store.entry(node, key));
    return firstPage(found, (data) => data?.length ?? 0);
  }

  /** How as many of these nodes ended as fit a page; null for one that was never made. */
  endings(ids: string[]) {
    const { tree, store } = this.#keeper;
    const found = ids.values().map((id) => {
      const node = tree.nodes.get(id);
      if (!node) return null;
      const { status, error, receipt, final } = node;
      return { status, error, receipt, final, ending: status === 'done' ? store.entry(id, 'ending') : null };
    });
    return firstPage(found, (ended) => 500 + (ended?.ending?.length ?? 0));
  }

  /** From the outbox. An ending that is being published lists itself, so this waits to have the last word. */
  async noteDeliveries(deliveries: Delivery[], revision: number): Promise<void> {
    const keeper = this.#keeper;
    if (keeper.exists) await unmarkUndelivered(this.env, keeper.tree.run, deliveries);
    if (!keeper.exists) return;
    keeper.apply((tree) => control.noteDeliveries(tree, deliveries, revision));
    const shown = keeper.until(({ run }) => !run.ending || run.endedAt !== null, CLAIM_MS);
    keeper.inBackground(shown.then(() => listRun(this.env, keeper.tree)));
  }

  // The workspace.

  files(place: string) {
    return this.#keeper.tree && this.#keeper.store.files.list(place);
  }

  changedFiles() {
    return this.#keeper.tree && this.#keeper.store.files.changed();
  }

  /** As many of these files as fit a page; null for one that is not there. */
  findFiles(paths: string[]) {
    const found = paths.values().map((path) => this.#keeper.store.files.find(path));
    return firstPage(found, (file) => file?.size ?? 0);
  }

  changeFiles(changes: Commit) {
    return commit(this.#keeper, changes);
  }

  // For people. Long answers leave as JSON text, which the Worker passes on unread.

  summary() {
    return summaryOf(this.#keeper.tree);
  }

  node(id: string) {
    return viewOfNode(this.#node(id));
  }

  effectsOf(node: string) {
    const effects = this.#keeper.tree.effects.values().filter((effect) => effect.node === node);
    return [...effects]
      .sort((a, b) => a.at - b.at)
      .map(({ tool, args, outcome, round }) => ({ tool, args, outcome, round }));
  }

  async rounds(): Promise<Round[]> {
    const { tree, store } = this.#keeper;
    const { prompt } = await unpack<Task>(this.env.BUCKET, store.entry(ROOT, 'task')!);
    return roundsOf(tree.run, prompt, store.all<Partial<Round>>(ROUNDS));
  }

  /** Waits up to `waitMs` for an ending or a question. */
  async view(withNodes: boolean, waitMs = 0) {
    await this.#keeper.until(({ run, asking }) => run.endedAt !== null || (asking.size > 0 && !run.ending), waitMs);
    const { tree, store } = this.#keeper;
    const view = viewOf(tree, withNodes);
    const ending = view.endedAt !== null && this.#node(ROOT).status === 'done' && store.entry(ROOT, 'ending');
    const shown = { answer: ending ? (await unpack<Ending>(this.env.BUCKET, ending)).answer : null, ...view };
    return bodyOf(shown);
  }

  /** Lets changes gather for `gatherMs`, then waits up to `waitMs` for any since `revision`. An ending waits for neither. */
  async update(revision: number, waitMs: number, gatherMs = 0) {
    await this.#keeper.until(({ run }) => run.endedAt !== null, gatherMs);
    await this.#keeper.until(({ run }) => run.revision > revision || run.endedAt !== null, waitMs);
    const update = updateSince(this.#keeper.tree, revision);
    return { revision: update.revision, ended: update.run.endedAt !== null, json: bodyOf(update) };
  }

  async cancel() {
    this.#keeper.apply(control.cancel);
    await this.#keeper.until(({ run }) => run.endedAt !== null, CLAIM_MS);
    return this.summary();
  }

  resume(resumption: control.Resumption) {
    return this.#steer((tree, now) => control.resume(tree, resumption, now));
  }

  answer(question: string, text: string) {
    return this.#steer((tree) => control.answer(tree, question, text, () => this.#keeper.store.findAnswer(question)));
  }

  addMessage(text: string, isFromOrigin = false) {
    return this.#steer((tree, now) => control.addMessage(tree, text, isFromOrigin, now));
  }

  #steer(event: Event<void>) {
    this.#keeper.apply(event);
    this.#keeper.announce();
    return this.summary();
  }

  async erase(): Promise<void> {
    const { run } = this.#keeper.tree;
    control.mustHaveEnded(this.#keeper.tree);
    this.#keeper.forget();
    await erase(this.ctx, this.env, run);
  }
}
