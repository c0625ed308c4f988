import { channelNamed } from '../chat/channels/index.ts';
import { Refusal } from '../chat/request.ts';
import type { Env } from '../env.ts';
import { hashOf } from '../hash.ts';
import { concealer } from '../tools/secrets.ts';
import { afterSending, afterSetback, type Envelope, type Setback } from './envelope.ts';
import type { Shelf } from './shelf.ts';

function setbackOf(error: unknown): Setback {
  if (error instanceof Refusal) return error;
  console.error(error);
  return { message: 'Something went wrong; the log has the cause.', isFinal: false, afterMs: 0 };
}

/** Sends an envelope's next part, and stores what came of it. */
export async function carry(env: Env, shelf: Shelf, waiting: Envelope): Promise<void> {
  const { back } = shelf.head!;
  const address = waiting.address ?? back!.address;
  const { key, parts, question } = waiting;
  // Noted first, as the answer can arrive before the service's own reply does.
  const envelope = question && parts.length === 1 ? { ...waiting, shownAt: Date.now() } : waiting;
  if (envelope !== waiting) shelf.put(envelope);
  try {
    const parcel = { id: hashOf(`${key} ${parts.length}`), part: parts[0]!, address };
    const { threads = [], address: moved } = await (await channelNamed(address.channel)).send(parcel, env);
    const { head } = shelf;
    if (!head) return;
    shelf.put(afterSending(envelope, threads));
    if (envelope.address) return;
    // Something said in the meantime brought a ticket of its own.
    const changes = head.back!.event === back!.event ? moved : {};
    shelf.change({
      back: { ...head.back!, address: { ...head.back!.address, ...changes } },
      threads: [...head.threads, ...threads],
    });
  } catch (error) {
    const { message, isFinal, afterMs } = setbackOf(error);
    const shown = concealer(env, [address.ticket?.secret ?? ''])(message);
    const setBack = afterSetback(envelope, { message: shown, isFinal, afterMs }, Date.now());
    if (setBack.status === 'failed') console.warn(`Not delivered to ${address.channel} ${address.to}: ${shown}`);
    if (shelf.head) shelf.put(setBack);
  }
}
