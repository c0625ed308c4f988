import type { Env } from '../env.ts';
import { isGoing } from '../run/going.ts';
import type { Job } from '../tree/job.ts';
import { seenBy } from './seen.ts';
import type { Sighting } from './sightings.ts';

/** Tells which items are new, and keeps those from other runs for as long as this one is going. */
export async function claimUnseen(
  env: Env,
  { root, run }: Job,
  sightings: Sighting[],
  former: Sighting[],
): Promise<boolean[]> {
  const seen = seenBy(env, root);
  const { granted, holders } = await seen.claim(sightings, run, [], Date.now(), former);
  // Asked from here, as Durable Objects that call each other meet the limit on the depth of a request.
  const going = await Promise.all(holders.map((holder) => isGoing(env, holder)));
  const ended = holders.filter((_, at) => !going[at]);
  return ended.length ? (await seen.claim(sightings, run, ended, Date.now())).granted : granted;
}
