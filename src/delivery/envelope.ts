// A letter on its way, and the rules for trying it again.
import type { Address } from '../chat/channel.ts';
import type { Json } from '../json.ts';
import type { Delivery } from '../tree/views.ts';

export interface Envelope {
  /** A letter is taken once for each key. */
  key: string;
  place: number;
  /** Null for the chat that the run came from, whose address changes as its tickets do. */
  address: Address | null;
  /** Those still to go. */
  parts: Json[];
  status: Delivery['status'];
  error: string | null;
  /** Since a part last went through. */
  tries: number;
  dueAt: number;
  /** What the run shows of it; null for a notice. */
  about: Pick<Delivery, 'channel' | 'to' | 'kind' | 'round'> | null;
  /** What a reply to it would be under. */
  threads: string[];
  question?: string;
  /** When its last part left, unless that failed. */
  shownAt?: number;
}

export interface Setback {
  message: string;
  isFinal: boolean;
  afterMs: number;
}

const MOST_TRIES = 12;
const FIRST_DELAY_MS = 1000;
const LONGEST_WAIT_MS = 3_600_000;
const DELIVERIES_SHOWN = 100;

export function afterSending(envelope: Envelope, sentAs: string[]): Envelope {
  const parts = envelope.parts.slice(1);
  const threads = [...envelope.threads, ...sentAs];
  return { ...envelope, parts, threads, tries: 0, error: null, status: parts.length ? 'pending' : 'sent' };
}

export function afterSetback(envelope: Envelope, { message, isFinal, afterMs }: Setback, now: number): Envelope {
  const tries = envelope.tries + 1;
  const setBack = { ...envelope, tries, error: message, shownAt: undefined };
  if (isFinal) return { ...setBack, parts: [], status: 'failed' };
  if (tries >= MOST_TRIES) return { ...setBack, parts: [], status: 'failed', error: `${message} (${tries} tries)` };
  return { ...setBack, dueAt: now + Math.min(Math.max(afterMs, FIRST_DELAY_MS * 2 ** (tries - 1)), LONGEST_WAIT_MS) };
}

/** The oldest that is pending for each address: one address keeps its order, and holds up no other. */
export function nextInLine(envelopes: Envelope[]): Envelope[] {
  const pending = envelopes.filter(({ status }) => status === 'pending');
  return Array.from(Map.groupBy(pending, ({ address }) => JSON.stringify(address)).values(), ([first]) => first!);
}

/** Reports, and the questions that have not arrived. */
export const deliveriesOf = (envelopes: Envelope[]): Delivery[] =>
  envelopes
    .flatMap(({ about, status, error }) => (about ? [{ ...about, status, error }] : []))
    .filter(({ kind, status }) => kind === 'report' || status !== 'sent')
    .slice(-DELIVERIES_SHOWN);
