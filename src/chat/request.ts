// Posting to a service.
import type { Env } from '../env.ts';
import { isObject, type JsonObject } from '../json.ts';
import { retryAfterMs } from '../waiting.ts';

const TIMEOUT_MS = 15_000;

/** A service did not take a message. Its words are shown on the run, so they never hold an address. */
export class Refusal extends Error {
  /** Trying again would not help. */
  readonly isFinal: boolean;
  readonly status: number;
  readonly afterMs: number;

  constructor(message: string, { isFinal = true, status = 0, afterMs = 0 } = {}) {
    super(message);
    this.isFinal = isFinal;
    this.status = status;
    this.afterMs = afterMs;
  }
}

export function required(env: Env, name: string): string {
  const value: unknown = env[name as keyof Env];
  if (typeof value !== 'string' || !value.trim()) throw new Refusal(`${name} is not set.`);
  return value.trim();
}

/** For a way of sending that has another behind it: undefined when it is refused for good. */
export const unlessRefused = <Result>(sending: Promise<Result>): Promise<Result | undefined> =>
  sending.catch((error: unknown) => {
    if (error instanceof Refusal && error.isFinal) return undefined;
    throw error;
  });

function waitAskedFor(headers: Headers, reply: JsonObject): number {
  const inBody = reply.retry_after ?? (isObject(reply.parameters) && reply.parameters.retry_after);
  return Number(inBody) * 1000 || retryAfterMs(headers);
}

interface Options {
  method?: string;
  headers?: Record<string, string>;
}

/** Gives the reply's JSON, or `{}` when it has none. A redirect is refused, as it would lead off the service's host. */
export async function post(service: string, url: string, body: object | string, options: Options = {}) {
  const response = await fetch(url, {
    method: options.method ?? 'POST',
    headers: { 'content-type': 'application/json; charset=utf-8', 'user-agent': 'edaha', ...options.headers },
    body: typeof body === 'string' ? body : JSON.stringify(body),
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Refusal(`${service} could not be reached.`, { isFinal: false });
  });
  const parsed: unknown = await response.json().catch(() => ({}));
  const reply = (isObject(parsed) ? parsed : {}) as JsonObject;
  if (response.ok) return reply;

  const { status, headers } = response;
  const cause = [reply.description, reply.message, reply.error].find((text) => typeof text === 'string');
  throw new Refusal(`${service} answered ${status}${cause ? `: ${cause.slice(0, 200)}` : '.'}`, {
    status,
    isFinal: status < 500 && status !== 429 && status !== 408,
    afterMs: waitAskedFor(headers, reply),
  });
}
