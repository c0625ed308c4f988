import type { Env } from '../../env.ts';
import { Fault } from '../../errors.ts';
import { checkAddress, isLoopback } from '../../fetch/address.ts';
import type { McpServer } from '../../library/definition.ts';
import { fillSecrets } from '../../library/mcp.ts';
import { type Conceal, concealer, isSecret, looksRandom, type Secret, secretsInUrl, settingsOf } from '../secrets.ts';

export interface Address {
  url: string;
  headers: Record<string, string>;
  /** For everything that comes back, as a server may echo what it was sent. */
  conceal: Conceal;
}

const withoutScheme = (header: string) => header.replace(/^\w+ +/, '');

/** A server's address and headers with their secrets filled in. Nothing stores it. */
export function addressOf(env: Env, server: McpServer): Address {
  const settings = settingsOf(env);
  const secrets: Secret[] = [];
  /** A setting is a secret by its own name, or by where it is put. */
  const fill = (text: string, isPutAsSecret: (name: string, value: string) => boolean) =>
    fillSecrets(text, (name, fallback) => {
      const value = settings.get(name);
      if (value && isPutAsSecret(name, value)) secrets.push([name, value], [name, withoutScheme(value)]);
      if (!value && fallback === undefined)
        throw new Fault(`MCP server "${server.name}" needs the secret ${name}. Set it, then resume the run.`);
      return value || fallback!;
    });
  const isUnguessable = (name: string, value: string) => looksRandom(value) && !/_ID$/i.test(name);
  const headers = Object.entries(server.headers).map(([header, text]) => {
    const filled = fill(text, (name, value) => isSecret(header, value) || isUnguessable(name, value));
    if (isSecret(header, withoutScheme(filled))) secrets.unshift([`the ${header} header`, withoutScheme(filled)]);
    return [header, filled] as const;
  });
  const url = fill(server.url, isUnguessable);
  for (const secret of secretsInUrl(url)) {
    const [setting = `a part of ${server.name}'s address`] = [...settings].find(([, value]) => value === secret) ?? [];
    secrets.push([setting, secret]);
  }
  return { url, headers: Object.fromEntries(headers), conceal: concealer(env, secrets) };
}

/** A file may name a server on this machine. Any other goes by the rules for fetches. */
export function fetcherFor(env: Env, url: string): Pick<Fetcher, 'fetch'> {
  if (isLoopback(URL.parse(url))) return globalThis;
  checkAddress(url, env.EDAHA_ALLOW_HOSTS);
  return env.WEB ?? globalThis;
}
