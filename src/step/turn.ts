// One model call: its money, its request, and what its reply is good for.
import type Anthropic from '@anthropic-ai/sdk';
import { modelFor, type Price } from '../library/models.ts';
import { callModel } from '../model/call.ts';
import { usageOf } from '../model/cost.ts';
import { covers } from '../tree/budget.ts';
import type { Conclusion } from './answer.ts';
import type { StepContext } from './context.ts';
import type { Turn } from './entries.ts';
import type { Frame } from './frame.ts';
import { quoteOf } from './quote.ts';

export type Ask = Pick<Turn, 'ask' | 'heard' | 'repair' | 'delivered'>;

const LONGEST_REPLY = 128_000;
const RAISE = 4;

/** What follows the last search: the text before it is the model talking to itself. */
export function finalText(reply: Anthropic.ContentBlock[]): string {
  const blocks = reply.slice(reply.findLastIndex(({ type }) => type === 'web_search_tool_result') + 1);
  return blocks.map((block) => (block.type === 'text' ? block.text : '')).join('');
}

function priceFor({ models, job, frame }: StepContext): Price {
  const candidates = [job.model!, ...frame.agent.fallbackModel].map((name) => modelFor(models, name));
  const rank = ({ id }: Price) => job.overloaded.indexOf(id);
  return candidates.reduce((best, price) => (rank(price) < rank(best) ? price : best));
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
    { role: 'assistant', content: turn.reply.filter((block) => block.type !== 'text' || block.text.trim()) },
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
function objectionTo({ stop_reason, stop_details }: Anthropic.Message, maxTokens: number): Conclusion | undefined {
  const cutShort = (error: string): Conclusion => ({ kind: 'failed', error, receipt: { notes: ['cut short'] } });
  switch (stop_reason) {
    case 'end_turn':
    case 'stop_sequence':
    case 'tool_use':
    case 'pause_turn':
      return undefined;
    case 'max_tokens':
      return maxTokens < LONGEST_REPLY
        ? { kind: 'continue' }
        : cutShort(`Its reply was cut at ${maxTokens} tokens (max_tokens).`);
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
  const price = priceFor(step);
  const rejected = journal.get(`rejected:${turns.length}`);
  const cutAt = rejected?.stop === 'max_tokens' ? Math.min(rejected.maxTokens, LONGEST_REPLY / 2) : undefined;
  const maxTokens = Math.min(Math.max(frame.agent.maxTokens, (cutAt ?? 0) * RAISE), LONGEST_REPLY);
  const quote = quoteOf(frame, price, { ask: next.ask, tokens: turns.at(-1)?.tokens, maxTokens, cutAt });
  const hold = covers(job.hold, quote) ? job.hold : await link.reserve(quote);
  if (!hold) return { kind: 'continue', quote };

  const max_tokens = Math.min(hold.maxTokens, maxTokens);
  const called = await callModel(
    env,
    { model: price.id, max_tokens, ...requestFor(frame, turns, next.ask) },
    step.signal,
  );
  const ttl = frame.agent.cacheTtl ?? '5m';
  if ('outcome' in called) {
    if (called.used) {
      const usage = usageOf(price, called.used, ttl);
      const usd = usage.usd + (called.used.input_tokens === undefined ? quote.inputUsd : 0);
      link.add({ kind: 'charge', model: price.id, usage: { ...usage, usd }, reply: 'none' });
    }
    return called.outcome.kind === 'retry' ? { ...called.outcome, model: price.id } : called.outcome;
  }

  const { content: reply, stop_reason: stop, usage: used } = called.reply;
  const usage = usageOf(price, used, ttl);
  const objection = objectionTo(called.reply, max_tokens);
  const { round } = job;
  const fate = !objection ? 'kept' : objection.kind === 'retry' ? 'none' : 'rejected';
  link.add({ kind: 'charge', model: price.id, usage, reply: fate });
  if (objection)
    journal.put(`rejected:${turns.length}`, { stop: stop!, text: finalText(reply), maxTokens: max_tokens, round });
  else
    journal.put(`turn:${turns.length}`, {
      ...next,
      reply,
      stop: stop!,
      model: price.id,
      tokens: usage.inputTokens + usage.outputTokens,
      round,
    });
  return objection;
}
