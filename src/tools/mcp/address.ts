import type { Env } from '../../env.ts';
import { Fault } from '../../errors.ts';
import { checkAddress, isLoopback } from '../../fetch/address.ts';
import type { McpServer } from '../../library/definition.ts';
import { fillSecrets, writtenSecrets } from '../../library/mcp.ts';
import { type Conceal, concealer, settingsOf } from '../secrets.ts';

export interface Address {
  url: string;
  headers: Record<string, string>;
  /** For everything that comes back, as a server may echo what it was sent. */
  conceal: Conceal;
}

/** A server's address and headers with their secrets filled in. Nothing stores it. */
export function addressOf(env: Env, server: McpServer): Address {
  const settings = settingsOf(env);
  const used = writtenSecrets(server.headers).map(([, value]) => value.replace(/^\w+ +/, ''));
  const fill = (text: string) =>
    fillSecrets(text, (name, fallback) => {
      const value = settings.get(name);
      if (value) used.push(value);
      else if (fallback === undefined)
        throw new Fault(`MCP server "${server.name}" needs the secret ${name}. Set it, then resume the run.`);
      return value || fallback!;
    });
  const headers = Object.fromEntries(Object.entries(server.headers).map(([name, value]) => [name, fill(value)]));
  return { url: fill(server.url), headers, conceal: concealer(env, used) };
}

/** A file may name a server on this machine. Any other goes by the rules for fetches. */
export function fetcherFor(env: Env, url: string): Pick<Fetcher, 'fetch'> {
  if (isLoopback(URL.parse(url))) return globalThis;
  checkAddress(url, env.EDAHA_ALLOW_HOSTS);
  return env.WEB ?? globalThis;
}
