// One model call: its money, its request, and what its reply is good for.
import type Anthropic from '@anthropic-ai/sdk';
import { rawJson } from '../json.ts';
import { modelFor, type Price } from '../library/models.ts';
import { callModel, countTokens } from '../model/call.ts';
import { usageOf } from '../model/cost.ts';
import { covers } from '../tree/budget.ts';
import type { Conclusion } from './answer.ts';
import type { StepContext } from './context.ts';
import type { Turn } from './entries.ts';
import type { Frame } from './frame.ts';
import { type NextCall, quoteOf } from './quote.ts';

export type Ask = Pick<Turn, 'ask' | 'heard' | 'repair' | 'delivered' | 'effects'>;

const LONGEST_REPLY = 128_000;
const RAISE = 4;
const MOST_RAISES = 2;

/** A reply's text, in one piece for each stretch between the API's own searches. */
export function textsOf(reply: Anthropic.ContentBlock[]): string[] {
  const texts = [''];
  for (const block of reply) {
    if (block.type === 'web_search_tool_result') texts.push('');
    if (block.type === 'text') texts[texts.length - 1] += block.text;
  }
  return texts;
}

/** The reply as the model gave it, with no number rounded. */
function replayed({ reply, exact = {} }: Turn): Anthropic.ContentBlock[] {
  const asWritten = (_key: string, value: unknown, { source = '' }: { source?: string } = {}) =>
    typeof value === 'number' ? rawJson(source) : value;
  // The API refuses blank text, and thinking whose reply has lost any. So a reply of only spaces is left out whole.
  const said = reply.filter(({ type }) => type !== 'thinking' && type !== 'redacted_thinking');
  if (said.length && said.every((block) => block.type === 'text' && /^\s+$/.test(block.text))) return [];
  return reply
    .filter((block) => block.type !== 'text' || block.text.trim())
    .map((block) =>
      block.type === 'tool_use' && exact[block.id]
        ? { ...block, input: JSON.parse(exact[block.id]!, asWritten) }
        : block,
    );
}

/** The node's model and its fallbacks, the one most worth calling first. */
function candidatesFor({ models, job, frame }: StepContext): Price[] {
  const candidates = [job.model!, ...frame.agent.fallbackModel].map((name) => modelFor(models, name));
  return candidates.sort((a, b) => job.overloaded.indexOf(a.id) - job.overloaded.indexOf(b.id));
}

function requestFor(
  frame: Frame,
  turns: readonly Turn[],
  ask: Turn['ask'],
): Omit<Anthropic.MessageStreamParams, 'model' | 'max_tokens'> {
  const { agent, system, tools, format } = frame;
  const cache_control = { type: 'ephemeral' as const, ...(agent.cacheTtl && { ttl: agent.cacheTtl }) };
  const history = turns.flatMap((turn): Anthropic.MessageParam[] => [
    { role: 'user', content: turn.ask },
    { role: 'assistant', content: replayed(turn) },
  ]);
  return {
    // Siblings share the first mark. The second pays off only where another turn may follow.
    ...(system && { system: [{ type: 'text', text: system, cache_control }] }),
    ...((tools.length > 0 || turns.length > 0) && { cache_control }),
    ...(tools.length > 0 && { tools }),
    ...((format ?? agent.effort) && { output_config: { format, effort: agent.effort } }),
    messages: [...history, { role: 'user' as const, content: ask }].filter(({ content }) => content.length > 0),
  };
}

/** Undefined for a reply that can be used. */
function objectionTo(
  { stop_reason, stop_details }: Anthropic.Message,
  maxTokens: number,
  most: number,
): Conclusion | undefined {
  const cutShort = (error: string): Conclusion => ({
    kind: 'failed',
    error,
    final: true,
    receipt: { notes: ['cut short'] },
  });
  switch (stop_reason) {
    case 'end_turn':
    case 'stop_sequence':
    case 'tool_use':
    case 'pause_turn':
      return undefined;
    case 'max_tokens':
      return maxTokens < most
        ? { kind: 'continue' }
        : cutShort(`Its reply was cut at ${maxTokens} tokens (max_tokens). Raise maxTokens, or ask for less.`);
    case 'model_context_window_exceeded':
      return cutShort('Its context window is full.');
    case 'schema_enforcement_failed':
      return {
        kind: 'retry',
        trouble: 'internal',
        reason: 'The model could not keep to the output schema.',
        afterMs: 0,
      };
    case 'refusal':
      return {
        kind: 'failed',
        error: ['The model refused', stop_details?.explanation ?? stop_details?.category].filter(Boolean).join(': '),
      };
    default:
      return {
        kind: 'failed',
        error: `The model stopped for a reason that edaha does not know: ${String(stop_reason)}.`,
      };
  }
}

/** Adds a turn to the journal, or gives the reason why the step ends without one. */
export async function takeTurn(step: StepContext, next: Ask): Promise<Conclusion | undefined> {
  const { env, job, journal, frame, link } = step;
  const { turns } = journal;
  const [price, ...others] = candidatesFor(step) as [Price, ...Price[]];
  const rejected = journal.get(`rejected:${turns.length}`);
  const most = Math.min(frame.agent.maxTokens * RAISE ** MOST_RAISES, LONGEST_REPLY);
  const cutAt = rejected?.stop === 'max_tokens' ? Math.min(rejected.maxTokens, Math.ceil(most / 2)) : undefined;
  const maxTokens = Math.min(Math.max(frame.agent.maxTokens, (cutAt ?? 0) * RAISE), most);
  const request = { model: price.id, ...requestFor(frame, turns, next.ask) };
  const size: NextCall = { ask: next.ask, tokens: turns.at(-1)?.tokens, maxTokens, cutAt };
  if (job.mustCount) size.counted = await countTokens(env, request, step.signal);
  const quote = quoteOf(frame, price, size);
  const hold = covers(job.hold, quote) ? job.hold : await link.reserve(quote);
  if (!hold) return { kind: 'continue', quote };

  const max_tokens = Math.min(hold.maxTokens, maxTokens);
  const called = await callModel(env, { ...request, max_tokens }, step.signal);
  const ttl = frame.agent.cacheTtl ?? '5m';
  if ('outcome' in called) {
    if (called.used) {
      const usage = usageOf(price, called.used, ttl);
      const usd = usage.usd + (called.used.input_tokens === undefined ? quote.inputUsd : 0);
      link.add({ kind: 'charge', model: price.id, usage: { ...usage, usd }, reply: 'none' });
    }
    const hasFallback = others.some(({ id }) => id !== price.id && !job.overloaded.includes(id));
    return called.outcome.kind === 'retry' ? { ...called.outcome, model: price.id, hasFallback } : called.outcome;
  }

  const { content: reply, stop_reason: stop, usage: used } = called.reply;
  const usage = usageOf(price, used, ttl);
  const objection = objectionTo(called.reply, max_tokens, most);
  const { round } = job;
  const fate = !objection ? 'kept' : objection.kind === 'retry' ? 'none' : 'rejected';
  link.add({ kind: 'charge', model: price.id, usage, reply: fate });
  if (objection)
    journal.put(`rejected:${turns.length}`, {
      stop: stop!,
      text: textsOf(reply).join('\n\n'),
      maxTokens: max_tokens,
      round,
    });
  else
    journal.put(`turn:${turns.length}`, {
      ...next,
      reply,
      exact: called.exact,
      searches: usage.searches || undefined,
      stop: stop!,
      model: price.id,
      tokens: usage.inputTokens + usage.outputTokens,
      round,
    });
  return objection;
}
