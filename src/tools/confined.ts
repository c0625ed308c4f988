import { Fault } from '../errors.ts';
import type { DownloadOptions } from '../fetch/download.ts';
import { verdictOn } from '../library/matching.ts';
import { rulesFor } from '../step/bounds.ts';
import type { StepContext } from '../step/context.ts';

/** The web as far as a node may reach it, for one address. Each redirect comes through here too. */
export function webFor(step: StepContext): DownloadOptions['fetcher'] {
  let first: string | undefined;
  return {
    fetch(url, init) {
      const { hostname } = new URL(url);
      first ??= hostname;
      const { effect, why } = verdictOn(rulesFor(step), { tool: 'WebFetch', on: 'domain', names: [hostname] }) ?? {};
      if (effect === 'deny') throw new Fault(`${hostname} is ${why}`, 'forbidden');
      // A person has approved the first host if a rule asks for that, and has seen no other.
      if (effect === 'ask' && hostname !== first)
        throw new Fault(`it redirects to ${url}, which is ${why}. Fetch that address itself`, 'forbidden');
      return (step.env.WEB ?? globalThis).fetch(url, init);
    },
  };
}
