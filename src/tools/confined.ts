import { Fault } from '../errors.ts';
import type { DownloadOptions } from '../fetch/download.ts';
import { domainsOf, isWithinDomains } from '../library/domains.ts';
import type { StepContext } from '../step/context.ts';

/** The web as far as the agent's file lets it reach. Each redirect comes through here too. */
export const webFor = ({ env, frame: { agent } }: StepContext): DownloadOptions['fetcher'] => ({
  fetch(url, init) {
    const domains = domainsOf(agent);
    const { hostname } = new URL(url);
    if (!domains.length || isWithinDomains(hostname, domains)) return (env.WEB ?? globalThis).fetch(url, init);
    throw new Fault(`${agent.name} may fetch only from ${domains.join(', ')}, not ${hostname}`, 'forbidden');
  },
});
