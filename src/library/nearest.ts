import { distance } from 'fastest-levenshtein';
import { someOf } from '../format.ts';

const plain = (name: string) => name.toLowerCase().replaceAll(/[-_\s]/g, '');
const letters = (name: string) => name.split('').toSorted().join('');

/** The known name that `name` is likely a slip for. Case, `-` and `_` count for nothing, and swapped letters for one. */
export function nearest(name: string, known: Iterable<string>): string | undefined {
  const typed = plain(name);
  let best: string | undefined;
  let toBeat = Math.min(Math.floor(typed.length / 4), 3) + 1;
  for (const candidate of known) {
    const meant = plain(candidate);
    const edits = distance(typed, meant);
    const slips = edits === 2 && letters(typed) === letters(meant) ? 1 : edits;
    if (slips < toBeat) [best, toBeat] = [candidate, slips];
  }
  return best;
}

/** A sentence to end an "unknown name" message with: the nearest name, or else the choices. */
export function suggestion(name: string, known: Iterable<string>): string {
  const names = [...known];
  const meant = nearest(name, names);
  if (meant) return `Did you mean "${meant}"?`;
  return names.length ? `Choose from ${someOf(names)}.` : 'There are none to choose from.';
}
