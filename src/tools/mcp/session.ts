// The official client, which is loaded on first use. A session lasts for one listing or one call.
import { Client, ProtocolError, SdkHttpError, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { Env } from '../../env.ts';
import { Fault, messageOf } from '../../errors.ts';
import { headOf } from '../../values/preview.ts';
import { until } from '../../waiting.ts';
import { soundsCutOff } from '../outcome.ts';
import { LONGEST_CALL_MS } from '../outside.ts';
import { withNotes } from '../secrets.ts';
import { type Address, fetcherFor } from './address.ts';
import { sessionFetch } from './wire.ts';

const CONNECT_MS = 20_000;
const GOODBYE_MS = 1000;

type Work<Value> = (client: Client, options: { signal: AbortSignal; timeout: number }) => Promise<Value>;

/** JSON-RPC's internal error, which may come after the work. */
const INTERNAL_ERROR = -32_603;

function isRefusal(error: unknown): boolean {
  if (error instanceof SdkHttpError) return error.status < 500;
  return error instanceof ProtocolError && error.code !== INTERNAL_ERROR && !soundsCutOff(error.message);
}

/** Throws a Fault when the server is known not to have done the work, and a plain error when nobody can tell. */
export async function inSession<Value>(
  env: Env,
  name: string,
  { url, headers, conceal }: Address,
  stop: AbortSignal,
  work: Work<Value>,
): Promise<Value> {
  const broken = new AbortController();
  const signal = AbortSignal.any([stop, broken.signal]);
  const client = new Client({ name: 'edaha', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  let transport: StreamableHTTPClientTransport | undefined;
  let isConnected = false;
  try {
    const fetch = sessionFetch(fetcherFor(env, url), broken);
    const options = { fetch, requestInit: { headers }, redirectPolicy: 'same-origin' as const };
    transport = new StreamableHTTPClientTransport(new URL(url), options);
    await until(signal, client.connect(transport, { signal, timeout: CONNECT_MS }));
    isConnected = true;
    return await until(signal, work(client, { signal, timeout: LONGEST_CALL_MS }));
  } catch (error) {
    const status = error instanceof SdkHttpError ? `HTTP ${error.status}: ` : '';
    const cause = withNotes(headOf(conceal(status + messageOf(error)), 500), conceal);
    const message = `MCP server "${name}" ${isConnected ? 'failed' : 'could not be reached'}: ${cause}`;
    throw !isConnected || isRefusal(error) ? new Fault(message, 'unavailable') : new Error(message);
  } finally {
    if (transport?.sessionId)
      await until(AbortSignal.timeout(GOODBYE_MS), transport.terminateSession()).catch(() => {});
    await client.close();
  }
}
