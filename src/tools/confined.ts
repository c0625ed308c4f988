import { Fault } from '../errors.ts';
import type { DownloadOptions } from '../fetch/download.ts';
import { domainsOf, isWithinDomains } from '../library/domains.ts';
import { verdictOn } from '../library/matching.ts';
import { rulesFor } from '../step/bounds.ts';
import type { StepContext } from '../step/context.ts';

/** The web as far as a node may reach it, for one address. Each redirect comes through here too. */
export function webFor(step: StepContext): DownloadOptions['fetcher'] {
  const { env, frame } = step;
  const domains = domainsOf(frame.agent);
  let first: { why: string | undefined } | undefined;
  return {
    fetch(url, init) {
      const { hostname } = new URL(url);
      if (domains.length && !isWithinDomains(hostname, domains))
        throw new Fault(`${frame.agent.name} may fetch only from ${domains.join(', ')}, not ${hostname}`, 'forbidden');
      const { effect, why } = verdictOn(rulesFor(step), { tool: 'WebFetch', on: 'domain', names: [hostname] }) ?? {};
      if (effect === 'deny') throw new Fault(`${hostname} is ${why}`, 'forbidden');
      // A person has approved the first address if a rule asks for that, and has seen no other.
      if (effect === 'ask' && first && first.why !== why)
        throw new Fault(`it redirects to ${url}, which is ${why}. Fetch that address itself`, 'forbidden');
      first ??= { why };
      return (env.WEB ?? globalThis).fetch(url, init);
    },
  };
}
