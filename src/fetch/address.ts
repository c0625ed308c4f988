import ipaddr from 'ipaddr.js';
import { Fault } from '../errors.ts';

/** A name with no dot, or under a domain that is kept for private networks. */
const LOCAL_NAME = /^[^.]*$|\.(?:localhost|localdomain|local|internal|intranet|private|lan|home|corp|arpa|onion)$/;
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

const hostOf = (url: URL) => url.hostname.replace(/^\[|\]$|\.+$/g, '');
const portOf = (url: URL) => Number(url.port || (url.protocol === 'https:' ? 443 : 80));

/** The URL parser has by now turned every spelling of an address, such as 0x7f.1, into the usual one. */
function isPublic(host: string): boolean {
  if (!ipaddr.isValid(host)) return !LOCAL_NAME.test(host);
  const address = ipaddr.parse(host);
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || address.match(GLOBAL_IPV6));
}

export const isPublicUrl = (url: URL): boolean => isPublic(hostOf(url));

export const isLoopback = (url: URL | null): boolean => /^(localhost|127\.0\.0\.1|\[::1\])$/.test(url?.hostname ?? '');

/** Reads EDAHA_ALLOW_HOSTS. Of an entry written as a URL, the host and port count. */
export function allowedHosts(list = ''): { host: string; port?: number }[] {
  return list.split(/[\s,]+/).flatMap((entry) => {
    const authority = ipaddr.IPv6.isValid(entry) ? `[${entry}]` : entry.replace(/^https?:\/\/|\/.*/gi, '');
    const url = URL.parse(`http://${authority}`);
    return url ? { host: hostOf(url), ...(/:\d+$/.test(authority) && { port: portOf(url) }) } : [];
  });
}

const isAllowed = (url: URL, list: string) =>
  allowedHosts(list).some(({ host, port = portOf(url) }) => host === hostOf(url) && port === portOf(url));

/** The URL, if it may be fetched; else a `forbidden` Fault. `allowHosts` is a comma-separated list of host[:port]. */
export function checkAddress(address: string, allowHosts = ''): URL {
  const url = URL.parse(address);
  if (!url) throw new Fault('it is not an absolute URL', 'forbidden');
  if (!/^https?:$/.test(url.protocol)) throw new Fault('only http and https URLs are fetched', 'forbidden');
  if (url.username || url.password) throw new Fault('a URL may not hold a user name or password', 'forbidden');
  if (isPublicUrl(url) || isAllowed(url, allowHosts)) return url;
  throw new Fault(
    `${url.hostname} is not a public address; to allow it, add ${url.host} to EDAHA_ALLOW_HOSTS`,
    'forbidden',
  );
}
