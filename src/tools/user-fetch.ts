// The `fetch` of users' tools. It is the global one, as the SDKs that they use take that when they load.
import { AsyncLocalStorage } from 'node:async_hooks';
import { isLongId } from './long-ids.ts';
import type { Sent } from './outcome.ts';

const requestsOfCall = new AsyncLocalStorage<Sent[]>();
const plainFetch = globalThis.fetch;

/** Unlike `parseJson`, this leaves fractions as numbers, as a tool may compute with them. */
const keepIds = (_key: string, value: unknown, { source }: { source?: string } = {}) =>
  typeof value === 'number' && isLongId(source) ? source : value;

function keepingIds(response: Response, sent: Sent): Response {
  async function json(): Promise<unknown> {
    try {
      return JSON.parse(await response.text(), keepIds);
    } catch (error) {
      if (response.ok) delete sent.status;
      throw error;
    }
  }
  const clone = response.clone.bind(response);
  return Object.assign(response, { json, clone: () => keepingIds(clone(), sent) });
}

async function recordedFetch(requests: Sent[], ...given: Parameters<typeof fetch>): Promise<Response> {
  const request = new Request(...given);
  const sent: Sent = { method: request.method };
  request.signal.throwIfAborted();
  requests.push(sent);
  const response = await plainFetch(request);
  Object.assign(sent, { status: response.status, redirected: response.redirected });
  return keepingIds(response, sent);
}

globalThis.fetch = (...given) => {
  const requests = requestsOfCall.getStore();
  return requests ? recordedFetch(requests, ...given) : plainFetch(...given);
};

/** Adds each request that `work` sends to `requests`. Their responses' `json()` keeps the digits of long ids. */
export const recordingFetches = <Value>(requests: Sent[], work: () => Value): Value =>
  requestsOfCall.run(requests, work);
