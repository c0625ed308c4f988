import { APIError } from '@anthropic-ai/sdk';
import { messageOf } from '../errors.ts';
import type { Outcome } from '../tree/messages.ts';
import { headOf } from '../values/preview.ts';
import { retryAfterMs } from '../waiting.ts';

/** A proxy may answer with a whole page. */
const LONGEST_MESSAGE = 500;
const TOO_LONG = /prompt is too long/i;
const SPEND_CAP = /credit balance|usage limits?|spend(ing)? (limit|cap)/i;

/** What a failed call means for its node. An error in mid-stream has a type and no status. */
export function outcomeOfError(error: unknown): Outcome {
  if (!(error instanceof APIError) || (error.status === undefined && !error.type)) {
    return { kind: 'retry', trouble: 'connection', reason: `The call to the model broke off: ${messageOf(error)}` };
  }
  const { status, type, errorCode, headers } = error as APIError;
  const said = headOf(error.apiMessage ?? error.message, LONGEST_MESSAGE);
  const reason = `The Anthropic API answered ${[status, type].filter(Boolean).join(' ')}: ${said}`;
  if (status === 401 || type === 'authentication_error') {
    return {
      kind: 'fatal',
      error: `The Anthropic API refused the key (${said}). Check ANTHROPIC_API_KEY, then resume the run.`,
    };
  }
  const isCapped = errorCode === 'enforced_spend_limit_reached' || (status === 400 && SPEND_CAP.test(said));
  if (isCapped || status === 402 || type === 'billing_error') {
    return {
      kind: 'fatal',
      error: `The Anthropic account has met a spend limit (${said}). Raise it, then resume the run.`,
    };
  }
  const afterMs = retryAfterMs(headers);
  const retry = { kind: 'retry', reason, ...(afterMs > 0 && { afterMs }) } as const;
  if (status === 429 || type === 'rate_limit_error') return { ...retry, trouble: 'rate_limit' };
  if (status === 529 || status === 503 || type === 'overloaded_error') return { ...retry, trouble: 'overload' };
  const mayPass =
    status === undefined ? type !== 'invalid_request_error' : status >= 500 || status === 408 || status === 409;
  return mayPass
    ? { ...retry, trouble: 'connection' }
    : { kind: 'failed', error: reason, final: status === 413 || TOO_LONG.test(said) };
}
