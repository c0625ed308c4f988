import Anthropic, { APIError } from '@anthropic-ai/sdk';
import type { Env } from '../env.ts';
import { TOP_TOKENS_PER_MS } from '../tree/limits.ts';
import type { Outcome } from '../tree/messages.ts';
import { outcomeOfError } from './errors.ts';

const STALL_SECONDS = 180;
/** A call that fails sooner than this, with nothing received, never reached the model. */
const REACHED_AFTER_MS = 1000;
/** How long the API may go on writing once we have hung up. */
const HANG_UP_MS = 500;

export type Called =
  /** `exact` is as in a turn. */
  | { reply: Anthropic.Message; exact?: Record<string, string> | undefined }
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
  const inputs: string[] = [];
  // Text arrives as it is written. Thinking and a call's arguments may not, so their time counts.
  const unseen = { ms: 0, since: began, isOpen: false };
  stream.on('streamEvent', (event) => {
    const now = Date.now();
    if (unseen.isOpen) unseen.ms += now - unseen.since;
    unseen.since = now;
    if (event.type === 'content_block_start') unseen.isOpen = event.content_block.type !== 'text';
    else if (event.type === 'content_block_delta' && event.delta.type === 'input_json_delta')
      inputs[event.index] = (inputs[event.index] ?? '') + event.delta.partial_json;
  });
  try {
    const reply = await stream.finalMessage();
    if (reply.stop_reason === null) throw new Error('the reply has no stop reason');
    const exact = reply.content.flatMap((block, at) =>
      block.type === 'tool_use' && /[\d.]{16}/.test(inputs[at] ?? '') ? [[block.id, inputs[at]!] as const] : [],
    );
    return { reply, exact: exact.length ? Object.fromEntries(exact) : undefined };
  } catch (error) {
    const outcome = outcomeOfError(error);
    const partial = stream.currentMessage ?? stream.receivedMessages[0];
    const refused = error instanceof APIError && error.status !== undefined;
    if (refused || (!partial && Date.now() - began < REACHED_AFTER_MS)) return { outcome };
    // When a line goes silent, the model may have gone on writing.
    const silence = signal.aborted && !unseen.isOpen ? 0 : Date.now() - unseen.since;
    const written =
      JSON.stringify(partial?.content ?? '').length + (unseen.ms + silence + HANG_UP_MS) * TOP_TOKENS_PER_MS;
    // What searches cost, and what they add to the input, is told only at a stream's end.
    const searched = partial?.content.some(({ type }) => type === 'server_tool_use');
    const told = searched ? undefined : partial?.usage;
    return { outcome, used: { ...told, output_tokens: Math.min(request.max_tokens, Math.ceil(written)) } };
  }
}

/** The API counts for free. Null if it does not answer, as the call can still be sized by its bytes. */
export async function countTokens(
  env: Env,
  request: Omit<Anthropic.MessageStreamParams, 'max_tokens'>,
  signal: AbortSignal,
) {
  try {
    return (await clientFor(env).messages.countTokens(request as Anthropic.MessageCountTokensParams, { signal }))
      .input_tokens;
  } catch {
    return null;
  }
}
