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

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

/** How clients, drivers and gateways say that they lost touch. One word, such as "timeout", may be about anything. */
const CUT_OFF = anyOf(
  /connection (was |has been )?(lost|reset|closed|terminated|ended|error|aborted)|lost (the )?connection/,
  /(server|peer|remote|client|socket|stream) ?disconnected|disconnected (before|while|during|unexpectedly)/,
  /socket hang up|broken pipe|fetch failed|network error|bad gateway|premature close|closed prematurely/,
  /timed out|deadline[ _]exceeded|(operation|request) (was|has been) aborted|unexpected eof/,
  /(^|: )time-?out\.?$|due to (a )?timeout|timeout ?(of \S+ )?(exceeded|expired|reached|error|after|while|waiting)/,
  /(gateway|upstream|read|request|response|socket|connection|query) ?time-?out(?! [a-z])/,
  /\bE(CONNRESET|CONNABORTED|PIPE|TIMEDOUT)\b/,
);
const CUT_OFF_KIND = /^AbortError$|Timeout|Connection|Network|Socket/;

/** What comes of an answer that is not as the code expects, and of bad arguments too. */
const GARBLED = /unexpected end of JSON|unexpected token .{0,80}(not valid|in) JSON/is;
const GARBLED_KIND = /^(Type|Syntax|Reference|\$?Zod)Error$/;

/** All that is left of a cause once it has crossed a network. */
export const soundsCutOff = (message: string): boolean => CUT_OFF.test(message) || GARBLED.test(message);

/** Whether an error, or any cause of it, came by accident. Only a tool that has had an answer can have misread one. */
function isAccident(error: unknown, hadAnswer: boolean, depth = DEEPEST_CAUSE): boolean {
  if (typeof error === 'string') return hadAnswer ? soundsCutOff(error) : CUT_OFF.test(error);
  if (typeof error !== 'object' || !error || depth === 0) return false;
  const { name, message, code, retryable, cause, errors } = error as Record<string, unknown>;
  const kind = typeof name === 'string' ? name : '';
  if (retryable === true || CUT_OFF_KIND.test(kind) || (hadAnswer && GARBLED_KIND.test(kind))) return true;
  return [message, code, cause, errors].flat().some((inner) => isAccident(inner, hadAnswer, depth - 1));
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
  return (
    requests.every(changedNothing) &&
    ((last !== undefined && wasRefused(last)) || !isAccident(error, last !== undefined))
  );
}
