// `WebFetch(domain:…)`. Each domain is an entry among an agent's tools, so it goes wherever they go.
import type { Agent } from './definition.ts';
import type { Grant } from './grants.ts';
import type { Source } from './source.ts';
import { fitsHost } from './wildcards.ts';

const ENTRY = /^WebFetch\(domain:(.+)\)$/;
const HOST = /^(?:domain:|https?:\/\/)?([^/:\s]+)(?:\/\**)?$/;

/** A host's name, which may hold `*`, as a URL spells it. */
export function hostPattern(written: string): string | undefined {
  const host = HOST.exec(written.replace(/^domain:\s+/, ''))?.[1];
  const spelled = host && URL.parse(`https://${host.replaceAll('*', 'x--star')}`)?.hostname;
  return spelled ? spelled.replaceAll('x--star', '*').replace(/\.$/, '') : undefined;
}

export const domainOf = (tool: string): string | undefined => ENTRY.exec(tool)?.[1];

export const domainsOf = ({ tools }: Pick<Agent, 'tools'>): string[] => tools.flatMap((tool) => domainOf(tool) ?? []);

/** None, if WebFetch is also granted whole. */
export function domainEntries(source: Source, key: string, grants: Grant[]): string[] {
  const patterns = grants
    .filter(({ tool }) => tool === 'WebFetch')
    .flatMap(({ scope = '*' }) => scope.replaceAll(/domain: +/g, 'domain:').split(/[\s,]+/));
  if (patterns.some((pattern) => /^(domain:)?\*$/.test(pattern))) return [];
  return patterns.flatMap((pattern) => {
    const host = hostPattern(pattern);
    const remedy = 'Write WebFetch(domain:example.com), or domain:*.example.com for its subdomains.';
    if (!host) source.error([key], `Bad pattern "WebFetch(${pattern})". ${remedy}`);
    return host ? `WebFetch(domain:${host})` : [];
  });
}

export const isWithinDomains = (host: string, domains: string[]): boolean =>
  domains.some((domain) => fitsHost(domain, host));
