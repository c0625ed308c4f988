import { DurableObject } from 'cloudflare:workers';
import type { Address, Letter } from '../chat/channel.ts';
import { channelNamed } from '../chat/channels/index.ts';
import { inboxOf } from '../chat/inbox.ts';
import type { Env } from '../env.ts';
import { isFault } from '../errors.ts';
import type { Destination } from '../library/definition.ts';
import { wakeBy } from '../run/alarm.ts';
import { uninterrupted } from '../local/worker/drain.ts';
import { runNamed } from '../run/run.ts';
import { carry } from './courier.ts';
import { deliveriesOf, nextInLine } from './envelope.ts';
import { linkTo } from './link.ts';
import { type ReturnAddress, Shelf } from './shelf.ts';

/** A run tells of its questions at once. This finds one whose word was lost. */
const WATCH_EVERY_MS = 60_000;
const AFTER_ERROR_MS = 5000;

export const outboxNamed = (env: Env, name: string) => env.OUTBOX.getByName(name);

/** What one run has to send, or one notice. It alone holds reply tokens. */
export class Outbox extends DurableObject<Env> {
  readonly #shelf = new Shelf(this.ctx.storage);
  #nudges = 0;

  /** Sends a receipt or a notice to where something was said, and takes that for the run's address from now on. */
  async answer(back: ReturnAddress, run: string | null, letter: Letter | null): Promise<void> {
    const parts = letter ? (await channelNamed(back.address.channel)).compose(letter) : [];
    const known = this.#shelf.head?.back;
    if (known?.event !== back.event) {
      const address = { ...known?.address, ...back.address, thread: back.address.thread ?? known?.address.thread };
      this.#shelf.change({ run, back: { ...back, address } });
    }
    this.#shelf.add({ key: `${run} event ${back.event}`, address: null, parts, about: null });
    await wakeBy(this.ctx.storage);
  }

  /** Once this returns, the report will be sent, and the run shows that it is pending. It may be repeated. */
  async post(report: Omit<Extract<Letter, { kind: 'report' }>, 'link'>, destinations: Destination[]): Promise<void> {
    const { id, round, createdAt } = report.run;
    const back = this.#shelf.head?.back;
    const letter = { ...report, link: linkTo(this.env, id, round, back?.site) };
    this.#shelf.change({ run: id });
    for (const address of back ? [null, ...destinations] : destinations) {
      const { channel, to } = address ?? back!.address;
      const parts = (await channelNamed(channel)).compose(letter);
      const key = `${id} ${createdAt} round ${round} ${JSON.stringify(address)}`;
      this.#shelf.add({ key, address, parts, about: { channel, to, kind: 'report', round } });
    }
    await wakeBy(this.ctx.storage);
    await this.#tell();
  }

  async watch(): Promise<void> {
    if (!this.#shelf.head) return;
    this.#nudges++;
    this.#shelf.change({ isWatching: true });
    await wakeBy(this.ctx.storage);
  }

  /** Who asked, and the question that they meant: the one replied to, or else the last that they had by then. */
  conversation(at: number, under = ''): { asker: Omit<Address, 'ticket'>; question: string | undefined } | null {
    const back = this.#shelf.head?.back;
    if (!back) return null;
    const { ticket: _secret, ...asker } = back.address;
    const shown = this.#shelf.envelopes.filter(({ shownAt = Infinity }) => shownAt <= at);
    // One whose id is not known yet is the latest, and on Slack shares its thread with the rest.
    const meant = shown.findLast(({ status, threads }) => status === 'pending' || threads.includes(under));
    return { asker, question: (meant ?? shown.at(-1))?.question };
  }

  async erase(): Promise<void> {
    const { head } = this.#shelf;
    if (head?.run && head.back) await inboxOf(this.env).forget(head.run);
    await this.ctx.storage.deleteAll();
  }

  override async alarm(): Promise<void> {
    const shelf = this.#shelf;
    const { storage } = this.ctx;
    try {
      await this.#lookForQuestion();
      const due = nextInLine(shelf.envelopes).filter(({ dueAt }) => dueAt <= Date.now());
      await uninterrupted(null, () => Promise.all(due.map((envelope) => carry(this.env, shelf, envelope))));
      await this.#tell();
    } catch (error) {
      console.error(error);
      return wakeBy(storage, Date.now() + AFTER_ERROR_MS);
    }
    const times = nextInLine(shelf.envelopes).map(({ dueAt }) => dueAt);
    if (shelf.head?.isWatching) times.push(Date.now() + WATCH_EVERY_MS);
    if (times.length) await wakeBy(storage, Math.min(...times));
    else if (shelf.head?.run === null) await storage.deleteAll();
  }

  /** Questions go one at a time, so that a reply can mean only one. */
  async #lookForQuestion(): Promise<void> {
    const { run, back, isWatching } = this.#shelf.head ?? {};
    if (!run || !back || !isWatching) return;
    const { channel, to } = back.address;
    const service = await channelNamed(channel);
    const nudges = this.#nudges;
    const summary = await runNamed(this.env, run)
      .summary()
      .catch((error: unknown) => (isFault(error) ? null : Promise.reject(error)));
    if (!this.#shelf.head) return;
    // A nudge since the look was taken may be for another round.
    if (summary?.endedAt !== null) return this.#shelf.change({ isWatching: this.#nudges > nudges });
    const { envelopes } = this.#shelf;
    const [question] = summary.questions;
    if (!question || summary.questions.some(({ id }) => envelopes.some((sent) => sent.question === id))) return;
    this.#shelf.add({
      key: `${run} question ${question.id}`,
      address: null,
      parts: service.compose({ kind: 'question', question, run }),
      about: { channel, to, kind: 'question', round: summary.round },
      question: question.id,
    });
  }

  /** Tells the inbox where replies will come from, and the run how its letters stand. */
  async #tell(): Promise<void> {
    const shelf = this.#shelf;
    const { head, envelopes } = shelf;
    if (!head?.run) return;
    const { run, back, threads, revision, told } = head;
    if (threads.length) await inboxOf(this.env).bind(run, back!.address, threads);
    if (revision > told) await runNamed(this.env, run).noteDeliveries(deliveriesOf(envelopes), revision);
    if (shelf.head) shelf.change({ told: revision, threads: shelf.head.threads.filter((id) => !threads.includes(id)) });
  }
}
