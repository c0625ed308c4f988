// The official client, which is loaded on first use. A session lasts for one listing or one call.
import { Client, ProtocolError, SdkHttpError, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { Env } from '../../env.ts';
import { Fault, messageOf } from '../../errors.ts';
import { headOf } from '../../values/preview.ts';
import { until } from '../../waiting.ts';
import { LONGEST_CALL_MS } from '../outside.ts';
import { type Address, fetcherFor } from './address.ts';

const CONNECT_MS = 20_000;
const GOODBYE_MS = 1000;
const MOST_BYTES = 10 * 2 ** 20;

type Work<Value> = (client: Client, options: { signal: AbortSignal; timeout: number }) => Promise<Value>;

function boundedFetch(fetcher: Pick<Fetcher, 'fetch'>, overflow: AbortController) {
  let bytes = 0;
  return async (url: string | URL, init?: RequestInit) => {
    const response = await fetcher.fetch(url, init);
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        if ((bytes += chunk.length) > MOST_BYTES) overflow.abort(new Error('it sent over 10 MB'));
        overflow.signal.throwIfAborted();
        controller.enqueue(chunk);
      },
    });
    return response.body ? new Response(response.body.pipeThrough(counter), response) : response;
  };
}

const isRefusal = (error: unknown) =>
  error instanceof ProtocolError || (error instanceof SdkHttpError && error.status < 500);

/** Throws a Fault when the server is known not to have done the work, and a plain error when nobody can tell. */
export async function inSession<Value>(
  env: Env,
  name: string,
  { url, headers, conceal }: Address,
  stop: AbortSignal,
  work: Work<Value>,
): Promise<Value> {
  const overflow = new AbortController();
  const signal = AbortSignal.any([stop, overflow.signal]);
  const client = new Client({ name: 'edaha', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  let transport: StreamableHTTPClientTransport | undefined;
  let isConnected = false;
  try {
    const fetch = boundedFetch(fetcherFor(env, url), overflow);
    const options = { fetch, requestInit: { headers }, redirectPolicy: 'same-origin' as const };
    transport = new StreamableHTTPClientTransport(new URL(url), options);
    await until(signal, client.connect(transport, { signal, timeout: CONNECT_MS }));
    isConnected = true;
    return await until(signal, work(client, { signal, timeout: LONGEST_CALL_MS }));
  } catch (error) {
    const status = error instanceof SdkHttpError ? `HTTP ${error.status}: ` : '';
    const cause = headOf(conceal(status + messageOf(error)), 500);
    const message = `MCP server "${name}" ${isConnected ? 'failed' : 'could not be reached'}: ${cause}`;
    throw !isConnected || isRefusal(error) ? new Fault(message, 'unavailable') : new Error(message);
  } finally {
    if (transport?.sessionId)
      await until(AbortSignal.timeout(GOODBYE_MS), transport.terminateSession()).catch(() => {});
    await client.close();
  }
}
