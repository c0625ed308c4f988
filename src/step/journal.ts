import { WORKSPACE_TOOLS } from '../library/calls.ts';
import type { Entries, Result, Turn } from './entries.ts';
import type { Link } from './link.ts';

type Key = keyof Entries;
type Prefix = 'turn' | 'result' | 'children' | 'asked' | 'message';

export type CallResult = Result & { call: string };

const FILE_READERS = new Set<string>([...WORKSPACE_TOOLS.filter((tool) => tool !== 'Write'), 'Bash']);

export const readsFiles = ({ tool }: Result): boolean => FILE_READERS.has(tool);

const bearsOnGaps = ({ gaps, mends, uneven }: Result) => Boolean(gaps?.length || mends?.length || uneven);

/** A node's journal as its step sees it. What is put is there at once, and stored with the link's next message. */
export class Journal {
  readonly #entries: Map<string, unknown>;
  readonly #link: Link | undefined;
  /** Each is made when it is first wanted, and kept up to date, as a step may put thousands of results. */
  #lists: { turns?: Turn[]; results?: CallResult[]; arrivals?: CallResult[]; withGaps?: CallResult[] } = {};

  /** Without a link, changes stay in memory. */
  constructor(entries: Map<string, unknown>, link?: Link) {
    this.#entries = entries;
    this.#link = link;
  }

  get<K extends Key>(key: K): Entries[K] | undefined {
    return this.#entries.get(key) as Entries[K] | undefined;
  }

  put<K extends Key>(key: K, value: Entries[K], data = JSON.stringify(value)): void {
    if (key.startsWith('turn:')) delete this.#lists.turns;
    if (key.startsWith('result:')) this.#list({ call: key.slice('result:'.length), ...(value as Result) });
    this.#entries.set(key, value);
    this.#link?.add({ kind: 'entry', key, data });
  }

  /** A call gets one result, unless that is first forgotten. */
  #list(result: CallResult): void {
    const { results, arrivals } = this.#lists;
    results?.splice(results.findLastIndex(({ call }) => byCall(call, result.call) < 0) + 1, 0, result);
    arrivals?.push(result);
    if (bearsOnGaps(result)) delete this.#lists.withGaps;
    if (readsFiles(result)) this.#link?.add({ kind: 'readFiles' });
  }

  /** Takes in an entry that is already stored. */
  learn<K extends Key>(key: K, value: Entries[K]): void {
    this.#entries.set(key, value);
  }

  forget(key: Key): void {
    this.#entries.delete(key);
    if (!key.startsWith('effect:')) this.#lists = {};
    this.#link?.add({ kind: 'forget', key });
  }

  /** What follows the prefix in each key that has it, in order of turn and position. */
  ids(prefix: Prefix): string[] {
    const keys = this.#entries.keys().filter((key) => key.startsWith(`${prefix}:`));
    return Array.from(keys, (key) => key.slice(prefix.length + 1)).sort(byCall);
  }

  get turns(): readonly Turn[] {
    return (this.#lists.turns ??= this.ids('turn').map((turn) => this.get(`turn:${Number(turn)}`)!));
  }

  /** In the order of their calls. */
  get results(): readonly CallResult[] {
    return (this.#lists.results ??= this.ids('result').map((call) => ({ call, ...this.get(`result:${call}`)! })));
  }

  /** The results, with those put since the first look at the end, so that a reader can go on from where it was. */
  get arrivals(): readonly CallResult[] {
    return (this.#lists.arrivals ??= [...this.results]);
  }

  /** The results that open or mend a gap. The same list until they change. */
  get withGaps(): readonly CallResult[] {
    return (this.#lists.withGaps ??= this.results.filter(bearsOnGaps));
  }
}

export const turnOf = (call: string): number => Number.parseInt(call, 10);
const positionOf = (call: string) => Number(call.slice(call.indexOf('.') + 1));
export const byCall = (a: string, b: string) => turnOf(a) - turnOf(b) || positionOf(a) - positionOf(b);
