import { Fault, isFault, messageOf } from '../errors.ts';
import { pause } from '../waiting.ts';
import { checkAddress } from './address.ts';
import { naming } from './faults.ts';

export type DownloadOptions = {
  fetcher: { fetch(url: string, init: RequestInit): Promise<Response> };
  /** The value of EDAHA_ALLOW_HOSTS. */
  allowHosts?: string;
  signal?: AbortSignal;
  /** Runs `work`, a request up to its headers, once a connection is free. Waiting for that is not timed. */
  inTurn?: (work: () => Promise<void>) => Promise<void>;
  timeoutMs?: number;
  maxBytes?: number;
};

/** `url` is where the redirects ended. */
export type Download = { url: string; contentType: string; bytes: Uint8Array };

const TIMEOUT_MS = 20_000;
const MAX_BYTES = 10 * 2 ** 20;
const MAX_REDIRECTS = 10;
const RETRY_PAUSE_MS = 250;
const MAX_RETRY_PAUSE_MS = 3000;

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** How workerd's network policy, which sees the address after DNS, words a refusal. */
const POLICY_REFUSAL = /connecting to .* is not allowed/;
const HEADERS = { 'user-agent': 'Mozilla/5.0 (compatible; edaha)', accept: '*/*' };

/** A failure that a second try, after `pauseMs`, may not meet. */
class PassingFault extends Fault {
  readonly pauseMs: number;

  constructor(message: string, pauseMs = RETRY_PAUSE_MS) {
    super(message, 'unavailable');
    this.pauseMs = pauseMs;
  }
}

function statusFault({ status, statusText, headers }: Response, address: string): Fault {
  const message = `the server answered ${status} ${statusText.slice(0, 60)}`.trim();
  if (status === 404 || status === 410) return new Fault(message, 'not_found');
  if (status >= 500 || status === 408 || status === 429) {
    const pauseMs = Number(headers.get('retry-after')) * 1000 || RETRY_PAUSE_MS;
    return pauseMs <= MAX_RETRY_PAUSE_MS ? new PassingFault(message, pauseMs) : new Fault(message, 'unavailable');
  }
  // Public sites answer 403 to robots now and then. Where the address may hold a token, it may have been revoked.
  const isDenied = status === 401 || (status >= 400 && address.includes('?'));
  return new Fault(message, isDenied ? 'unauthorized' : 'unavailable');
}

function networkFault(error: unknown): Fault {
  const detail = messageOf((error instanceof Error && error.cause) || error);
  if (POLICY_REFUSAL.test(detail)) {
    return new Fault(
      'its host resolves to an address that is not public, and is not in EDAHA_ALLOW_HOSTS',
      'forbidden',
    );
  }
  return new PassingFault(`the connection failed (${detail})`);
}

async function readBody({ body, headers }: Response, maxBytes: number): Promise<Uint8Array> {
  const tooLarge = () => new Fault(`it is larger than the limit of ${maxBytes} bytes`, 'too_large');
  if (Number(headers.get('content-length')) > maxBytes) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** One try, redirects included, under one time limit. */
async function attempt(address: string, options: DownloadOptions): Promise<Download> {
  const { fetcher, allowHosts, inTurn = (work) => work(), timeoutMs = TIMEOUT_MS, maxBytes = MAX_BYTES } = options;
  const stop = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, stop.signal]) : stop.signal;
  let leftMs = timeoutMs;

  async function timed<T>(work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const startedAt = Date.now();
    const expire = () => stop.abort(new Fault(`it took longer than the limit of ${timeoutMs / 1000} s`, 'unavailable'));
    const timer = setTimeout(expire, leftMs);
    try {
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      throw isFault(error) ? error : networkFault(error);
    } finally {
      clearTimeout(timer);
      leftMs -= Date.now() - startedAt;
    }
  }

  async function request(url: URL): Promise<Response> {
    let response!: Response;
    await inTurn(async () => {
      response = await timed(() => fetcher.fetch(url.href, { headers: HEADERS, redirect: 'manual', signal }));
    });
    return response;
  }

  try {
    let url = checkAddress(address, allowHosts);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await request(url);
      if (response.ok) {
        const bytes = await timed(() => readBody(response, maxBytes));
        return { url: url.href, contentType: response.headers.get('content-type') ?? '', bytes };
      }
      const location = response.headers.get('location');
      if (!location || !REDIRECTS.has(response.status)) throw statusFault(response, address);
      response.body?.cancel().catch(() => {});
      url = checkRedirect(URL.parse(location, url.href)?.href ?? location, allowHosts);
    }
    throw new Fault(`it redirects more than ${MAX_REDIRECTS} times`, 'unavailable');
  } finally {
    // Frees the connection of a body that was not read to its end.
    stop.abort();
  }
}

function checkRedirect(address: string, allowHosts?: string): URL {
  try {
    return checkAddress(address, allowHosts);
  } catch (error) {
    throw new Fault(`its redirect is refused: ${messageOf(error)}`, 'forbidden');
  }
}

/**
 * Fails with a Fault that names the URL. Its code is `forbidden` when the address policy refused it, and `unauthorized`
 * or `not_found` when the server has withdrawn it. If `signal` aborts, fails with its reason.
 */
export async function download(url: string, options: DownloadOptions): Promise<Download> {
  try {
    return await attempt(url, options).catch(async (error: unknown) => {
      if (!(error instanceof PassingFault)) throw error;
      await pause(error.pauseMs);
      return attempt(url, options);
    });
  } catch (error) {
    options.signal?.throwIfAborted();
    throw naming(url, error);
  }
}
