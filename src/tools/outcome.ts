// Whether a call that failed may have had its effect. In doubt it has, as the other mistake does the effect twice.

/** A request that a tool sent. It has no status while its answer has not come, or could not be read. */
export interface Sent {
  method: string;
  status?: number;
  redirected?: boolean;
}

/** A gateway lost the server behind it, which may have done the work. From 520 on they are Cloudflare's. */
const GATEWAY_STATUSES = [502, 504, 520, 524];
const READING_METHODS = ['GET', 'HEAD', 'OPTIONS'];
const DEEPEST_CAUSE = 5;

/** What the runtime throws, and code rarely does on purpose. */
const ACCIDENT = /^(Type|Syntax|Reference|Abort|Zod|\$Zod)Error$|Timeout|Connection|Network|Socket/;
const CUT_OFF =
  /connection (was )?(lost|reset|closed|terminated|error|aborted)|disconnected|socket hang up|broken pipe|fetch failed|network error|timed? ?out|deadline exceeded|(was|been) aborted|bad gateway|premature|unexpected (end|eof|token)|not valid JSON|\bE(CONNRESET|CONNABORTED|PIPE|TIMEDOUT)\b/i;

/** All that is left of a cause once it has been wrapped, or has crossed a network. */
export const soundsCutOff = (message: string): boolean => CUT_OFF.test(message);

function isAccident(error: unknown, depth = DEEPEST_CAUSE): boolean {
  if (typeof error === 'string') return soundsCutOff(error);
  if (typeof error !== 'object' || !error || depth === 0) return false;
  const { name, message, code, retryable, cause, errors } = error as Record<string, unknown>;
  if (retryable === true || (typeof name === 'string' && ACCIDENT.test(name))) return true;
  return [message, code, cause, errors].flat().some((inner) => isAccident(inner, depth - 1));
}

const wasRefused = ({ status = 0, redirected }: Sent) =>
  status >= 400 && !GATEWAY_STATUSES.includes(status) && !redirected;

/** A GET whose answer never came may have been the effect, as some services are called so. */
const changedNothing = (sent: Sent) =>
  wasRefused(sent) ||
  (READING_METHODS.includes(sent.method) && sent.status !== undefined && !GATEWAY_STATUSES.includes(sent.status));

/** Judges what a user's tool threw by the requests that it had sent, and by the error, as not all I/O is a fetch. */
export function isKnownFailure(error: unknown, requests: Sent[]): boolean {
  const last = requests.at(-1);
  return requests.every(changedNothing) && ((last !== undefined && wasRefused(last)) || !isAccident(error));
}
