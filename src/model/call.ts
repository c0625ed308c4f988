import Anthropic, { APIError } from '@anthropic-ai/sdk';
import type { Env } from '../env.ts';
import type { Outcome } from '../tree/messages.ts';
import { outcomeOfError } from './errors.ts';

const STALL_SECONDS = 180;
/** Faster than any model writes. It bounds what a call that broke off can have cost, unseen thinking included. */
const TOP_TOKENS_PER_MS = 0.5;
/** A call that fails sooner than this, with nothing received, never reached the model. */
const REACHED_AFTER_MS = 1000;

export type Called =
  | { reply: Anthropic.Message }
  /** `used` is the most that it can have cost; `input_tokens` is absent when the API never said. */
  | { outcome: Outcome; used?: Partial<Anthropic.Usage> };

let client: Anthropic | undefined;

function clientFor(env: Env): Anthropic {
  const stall = 1000 * (Number(env.EDAHA_STALL_SECONDS) || STALL_SECONDS);
  // The run does the retrying, so that a call that waits holds no invocation.
  const options = { maxRetries: 0, timeout: stall, streamIdleTimeout: stall };
  return (client ??= new Anthropic({ apiKey: env.ANTHROPIC_API_KEY, baseURL: env.ANTHROPIC_BASE_URL, ...options }));
}

export async function callModel(
  env: Env,
  request: Anthropic.MessageStreamParams,
  signal: AbortSignal,
): Promise<Called> {
  if (!env.ANTHROPIC_API_KEY) {
    return { outcome: { kind: 'fatal', error: 'ANTHROPIC_API_KEY is not set. Set it, then resume the run.' } };
  }
  const began = Date.now();
  const stream = clientFor(env).messages.stream(request, { signal });
  try {
    const reply = await stream.finalMessage();
    if (reply.stop_reason === null) throw new Error('the reply has no stop reason');
    return { reply };
  } catch (error) {
    const outcome = outcomeOfError(error);
    const partial = stream.currentMessage ?? stream.receivedMessages[0];
    const elapsed = Date.now() - began;
    const refused = error instanceof APIError && error.status !== undefined;
    if (refused || (!partial && elapsed < REACHED_AFTER_MS)) return { outcome };
    const written = Math.max(elapsed * TOP_TOKENS_PER_MS, JSON.stringify(partial?.content ?? '').length);
    // What searches cost, and what they add to the input, is told only at a stream's end.
    const searched = partial?.content.some(({ type }) => type === 'server_tool_use');
    const told = searched ? undefined : partial?.usage;
    return { outcome, used: { ...told, output_tokens: Math.min(request.max_tokens, Math.ceil(written)) } };
  }
}
