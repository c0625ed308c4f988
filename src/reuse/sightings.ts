// What `unseen` will remember. It travels up the tree with answers, so work that was lost or redone leaves no mark.
import { isObject, type Json } from '../json.ts';
import { keysOf, type Keys } from './identity.ts';

/** An item that reached a `Select`. */
export type Sighting = [select: string, ...keys: Keys];

export interface Sightings {
  reached: Sighting[];
  /** The keys of items whose child failed, where the `Select` that they came from is still to be found. */
  failed: Keys;
}

/** Stands for the items of a failed child where nobody can tell which they were. */
export const ANY_ITEM = '*';

/** The keys of a value, and of the items of any lists within it. */
export function keysWithin(value: Json): Keys {
  if (Array.isArray(value)) return value.flatMap(keysWithin);
  return [...keysOf(value), ...(isObject(value) ? Object.values(value).filter(Array.isArray).flatMap(keysWithin) : [])];
}

/** Undefined when there is nothing to tell. */
export function together(parts: (Sightings | undefined)[]): Sightings | undefined {
  const reached = parts.flatMap((part) => part?.reached ?? []);
  const failed = parts.flatMap((part) => part?.failed ?? []);
  return reached.length + failed.length > 0 ? { reached, failed } : undefined;
}

/** Takes the failed items out. A failure that is accounted for here goes no higher, and so spares other branches. */
export function withoutFailed(sightings: Sightings | undefined): Sightings | undefined {
  if (!sightings?.failed.length) return sightings;
  const failed = new Set(sightings.failed);
  const losesAll = failed.delete(ANY_ITEM);
  const { lost = [], kept = [] } = Object.groupBy(sightings.reached, (sighting) =>
    losesAll || sighting.some((key) => failed.has(key)) ? 'lost' : 'kept',
  );
  return together([{ reached: kept, failed: [...failed.difference(new Set(lost.flat()))] }]);
}
