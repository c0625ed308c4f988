import type { Address } from '../chat/channel.ts';
import type { Envelope } from './envelope.ts';

/** The chat that a run came from, as of the last thing that was said there. */
export interface ReturnAddress {
  address: Address;
  event: string;
  /** The origin at which the service reached this Worker. */
  site?: string;
}

export interface Head {
  /** Null for a notice, which belongs to no run. */
  run: string | null;
  back: ReturnAddress | null;
  /** Those that the inbox has not yet been told of. */
  threads: string[];
  /** The run has not ended, and may yet ask something. */
  isWatching: boolean;
  /** Counts changes to envelopes; `told` is the last that the run has heard of. */
  revision: number;
  told: number;
}

const EMPTY: Head = { run: null, back: null, threads: [], isWatching: false, revision: 0, told: 0 };

/** What an outbox stores. */
export class Shelf {
  readonly #kv: SyncKvStorage;

  constructor(storage: DurableObjectStorage) {
    this.#kv = storage.kv;
  }

  /** Undefined before the first letter, and once it is erased. */
  get head(): Head | undefined {
    return this.#kv.get<Head>('head');
  }

  get envelopes(): Envelope[] {
    return Array.from(this.#kv.list<Envelope>({ prefix: 'letter:' }), ([, envelope]) => envelope);
  }

  change(changes: Partial<Head>): void {
    this.#kv.put('head', { ...EMPTY, ...this.head, ...changes });
  }

  put(envelope: Envelope): void {
    this.#kv.put(`letter:${String(envelope.place).padStart(8, '0')}`, envelope);
    if (envelope.about) this.change({ revision: this.head!.revision + 1 });
  }

  add(letter: Pick<Envelope, 'key' | 'address' | 'parts' | 'about' | 'question'>): void {
    const { envelopes } = this;
    if (!letter.parts.length || envelopes.some(({ key }) => key === letter.key)) return;
    this.put({ ...letter, place: envelopes.length, status: 'pending', error: null, tries: 0, dueAt: 0, threads: [] });
  }
}
