import { lookup } from 'node:dns/promises';
import { getCACertificates } from 'node:tls';
import { allowedHosts } from '../fetch/address.ts';

async function addressesOf(host: string): Promise<string[]> {
  // A name that does not resolve opens nothing, and a fetch of it says why.
  const found = await lookup(host, { all: true }).catch(() => []);
  return found.map(({ address, family }) => `${address}/${family === 4 ? 32 : 128}`);
}

/** workerd applies this to the address that it connects to, so a public name for a private address is refused too. */
export async function networkPolicy(allowHosts?: string) {
  const addresses = await Promise.all(allowedHosts(allowHosts).map(({ host }) => addressesOf(host)));
  // workerd finds no system certificates on Windows.
  const trustedCertificates = getCACertificates(process.platform === 'win32' ? 'default' : 'extra');
  return { allow: ['public', ...addresses.flat()], tlsOptions: { trustBrowserCas: true, trustedCertificates } };
}
