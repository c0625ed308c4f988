import { Fault, type FaultCode, isFault, messageOf } from '../errors.ts';
import { pause } from '../waiting.ts';

/** Read anew for each request, so its owner may change it when the server moves. */
export interface Target {
  url: string;
  token: string;
  /** For how many milliseconds to try again when the server cannot be reached. */
  patience?: number;
  /** Ends every request. */
  signal?: AbortSignal;
}

export interface Call {
  method?: 'GET' | 'POST' | 'DELETE';
  query?: Record<string, string | number | boolean | null | undefined>;
  body?: object;
  headers?: Record<string, string>;
  /** Whether sending it twice does no harm, as with any GET. */
  repeatable?: boolean;
}

async function faultOf(response: Response): Promise<Fault> {
  const body = (await response.json().catch(() => null)) as { error?: { code?: FaultCode; message?: string } } | null;
  if (body?.error?.message) return new Fault(body.error.message, body.error.code);
  return new Fault(`${response.url} answered ${response.status} ${response.statusText}`.trim(), 'unavailable');
}

async function attempt(target: Target, path: string, { method = 'GET', query = {}, body, headers }: Call) {
  const url = new URL(target.url.replace(/\/+$/, '') + path);
  for (const [name, value] of Object.entries(query)) if (value != null) url.searchParams.set(name, String(value));
  const response = await fetch(url, {
    method,
    headers: {
      authorization: `Bearer ${target.token}`,
      ...(body && { 'content-type': 'application/json' }),
      ...headers,
    },
    body: body && JSON.stringify(body),
    signal: target.signal,
  });
  if (!response.ok) throw await faultOf(response);
  return response;
}

/** Makes one call and reads its response. Whatever goes wrong is thrown as a `Fault`. */
export async function request<T>(target: Target, path: string, call: Call, read: (response: Response) => Promise<T>) {
  const repeatable = call.repeatable ?? (call.method ?? 'GET') === 'GET';
  let deadline: number | undefined;
  for (;;) {
    try {
      return await read(await attempt(target, path, call));
    } catch (error) {
      target.signal?.throwIfAborted();
      if (isFault(error)) throw error;
      if (error instanceof SyntaxError) throw new Fault(`${target.url} does not answer as edaha does.`, 'unavailable');
      deadline ??= Date.now() + (repeatable ? (target.patience ?? 0) : 0);
      if (Date.now() >= deadline) {
        throw new Fault(`Could not reach ${target.url}: ${messageOf((error as Error).cause ?? error)}`, 'unavailable');
      }
      await pause(200);
    }
  }
}
