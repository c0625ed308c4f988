import { Fault } from '../errors.ts';
import { domainOf, isWithinDomains } from '../library/domains.ts';
import type { Tool } from '../step/call.ts';

/** The tool on a web of only the domains that its agent's file lists, so that redirects are held to them too. */
export const confined = <Args>(tool: Tool<Args>): Tool<Args> => ({
  ...tool,
  run(args, call) {
    const { env, frame } = call.step;
    const domains = frame.agent.tools.flatMap((name) => domainOf(name) ?? []);
    if (!domains.length) return tool.run(args, call);
    const fetch = async (url: string, init: RequestInit) => {
      const { hostname } = new URL(url);
      if (isWithinDomains(hostname, domains)) return (env.WEB ?? globalThis).fetch(url, init);
      throw new Fault(`${frame.agent.name} may fetch only from ${domains.join(', ')}, not ${hostname}`, 'forbidden');
    };
    return tool.run(args, { ...call, step: { ...call.step, env: { ...env, WEB: { fetch } as Fetcher } } });
  },
});
