// What a chat service must offer. Each has a file in channels/.
import type { Env } from '../env.ts';
import type { Json, JsonObject } from '../json.ts';
import type { Destination } from '../library/definition.ts';
import type { Question, RunSummary } from '../tree/views.ts';

/** Where letters go. */
export interface Address extends Destination {
  /** Who asked, when the run came from chat. */
  person?: string;
  /** The message to answer under. */
  thread?: string;
  /** Telegram's forum topic. */
  topic?: number;
  /** A reply token or response URL. It is a secret, and leaves the outbox only for its own service. */
  ticket?: { secret: string; until: number; uses: number } | null;
}

/** Something that a person said. */
export interface Incoming {
  /** The same each time the service sends it. */
  id: string;
  from: Address & { person: string };
  text: string;
  /** A command or a mention; plain talk in a private chat; or talk that counts only in the thread of one's own run. */
  manner: 'addressed' | 'private' | 'overheard';
  /** The service shows the person a wait until something is posted. */
  awaitsReceipt?: boolean;
  /** The thread or message that it replies to. */
  under?: string;
  /** The value of the button that was pressed. */
  choice?: string;
  /** For callers that name things outright. */
  named?: { agent?: string; input?: JsonObject; run?: string; question?: string };
}

/** A request whose body has not been parsed, as signatures cover its bytes. */
export interface Hook {
  headers: Headers;
  body: Buffer;
}

export interface Received {
  said: Incoming[];
  /** The response, which tells the person of a refusal where the service has a way to. */
  acknowledge(outcome: { refusal?: string; run?: string }): Response;
}

export type Letter =
  | { kind: 'notice'; text: string }
  | { kind: 'receipt'; text: string; run: string }
  | { kind: 'question'; question: Question; run: string }
  | { kind: 'report'; markdown: string; isCut: boolean; link: string | null; run: RunSummary };

export interface Parcel {
  /** The same on every try. */
  id: string;
  part: Json;
  address: Address;
}

export interface Sent {
  /** The messages or threads that a reply to this one would be `under`. */
  threads?: string[];
  /** For the letters that follow. */
  address?: Partial<Address>;
}

export interface Channel {
  /** The setting that turns its hook on. */
  secret: keyof Env;
  /** The setting that lists the chats and people admitted. */
  allow: keyof Env;
  /** The caller is a program, which learns from the response what came of its request. */
  answersInline?: boolean;
  /** Throws a `Fault` unless the request is the service's own, and recent. */
  receive(hook: Hook, secret: string, env: Env): Promise<Received> | Received;
  /** A letter as the parts that are each one request. */
  compose(letter: Letter): Json[];
  /** Throws a `Refusal` when the service does not take it. */
  send(parcel: Parcel, env: Env): Promise<Sent>;
}

export const liveTicket = ({ ticket }: Address) =>
  ticket && ticket.uses > 0 && Date.now() < ticket.until ? ticket : undefined;
