import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { getCACertificates } from 'node:tls';

async function addressesOf(entry: string): Promise<string[]> {
  const host = isIP(entry) ? entry : URL.parse(`http://${entry}`)?.hostname.replace(/^\[|\]$/g, '');
  // A name that does not resolve opens nothing, and a fetch of it says why.
  const found = host ? await lookup(host, { all: true }).catch(() => []) : [];
  return found.map(({ address, family }) => `${address}/${family === 4 ? 32 : 128}`);
}

/** workerd applies this to the address that it connects to, so a public name for a private address is refused too. */
export async function networkPolicy(allowedHosts = '') {
  const addresses = await Promise.all(allowedHosts.split(',').map((entry) => addressesOf(entry.trim())));
  // workerd finds no system certificates on Windows.
  const trustedCertificates = getCACertificates(process.platform === 'win32' ? 'default' : 'extra');
  return { allow: ['public', ...addresses.flat()], tlsOptions: { trustBrowserCas: true, trustedCertificates } };
}
