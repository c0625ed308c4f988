import { WORKSPACE_TOOLS } from '../library/calls.ts';
import type { Entries, Result } from './entries.ts';
import type { Link } from './link.ts';

type Key = keyof Entries;
type Prefix = 'turn' | 'result' | 'children' | 'asked' | 'message';

const FILE_READERS = new Set<string>([...WORKSPACE_TOOLS.filter((tool) => tool !== 'Write'), 'Bash']);

export const readsFiles = ({ tool }: Result): boolean => FILE_READERS.has(tool);

/** A node's journal as its step sees it. What is put is there at once, and stored with the link's next message. */
export class Journal {
  readonly #entries: Map<string, unknown>;
  readonly #link: Link | undefined;
  #results: readonly (Result & { call: string })[] | undefined;

  /** Without a link, changes stay in memory. */
  constructor(entries: Map<string, unknown>, link?: Link) {
    this.#entries = entries;
    this.#link = link;
  }

  get<K extends Key>(key: K): Entries[K] | undefined {
    return this.#entries.get(key) as Entries[K] | undefined;
  }

  put<K extends Key>(key: K, value: Entries[K], data = JSON.stringify(value)): void {
    this.#entries.set(key, value);
    if (key.startsWith('result:')) {
      this.#results = undefined;
      if (readsFiles(value as Result)) this.#link?.add({ kind: 'readFiles' });
    }
    this.#link?.add({ kind: 'entry', key, data });
  }

  /** Takes in an entry that is already stored. */
  learn<K extends Key>(key: K, value: Entries[K]): void {
    this.#entries.set(key, value);
  }

  forget(key: Key): void {
    this.#entries.delete(key);
    this.#results = undefined;
    this.#link?.add({ kind: 'forget', key });
  }

  /** What follows the prefix in each key that has it, in order of turn and position. */
  ids(prefix: Prefix): string[] {
    const keys = this.#entries.keys().filter((key) => key.startsWith(`${prefix}:`));
    return Array.from(keys, (key) => key.slice(prefix.length + 1)).sort(byCall);
  }

  get turns() {
    return this.ids('turn').map((turn) => this.get(`turn:${Number(turn)}`)!);
  }

  /** The same list until a result changes. */
  get results() {
    return (this.#results ??= this.ids('result').map((call) => ({ call, ...this.get(`result:${call}`)! })));
  }
}

export const turnOf = (call: string): number => Number.parseInt(call, 10);
const positionOf = (call: string) => Number(call.slice(call.indexOf('.') + 1));
export const byCall = (a: string, b: string) => turnOf(a) - turnOf(b) || positionOf(a) - positionOf(b);
