import type Anthropic from '@anthropic-ai/sdk';
import type { Price } from '../library/models.ts';
import type { Quote } from '../tree/messages.ts';
import type { Usage } from '../tree/views.ts';

const PER_MILLION = 1e-6;
const SEARCH_USD = 0.01;
const CACHE_WRITE = { '5m': 1.25, '1h': 2 };
/** What a search usually adds to the prompt. Only the context window bounds it. */
const SEARCH_TOKENS = 30_000;
const CONTEXT_TOKENS = 1_000_000;
const SHORTEST_REPLY = 256;

export type CacheTtl = keyof typeof CACHE_WRITE;

const scaleAt = ({ long }: Price, inputTokens: number) =>
  PER_MILLION * (long && inputTokens > long.above ? long.factor : 1);

export function usageOf(price: Price, used: Partial<Anthropic.Usage>, ttl: CacheTtl): Usage {
  const plain = used.input_tokens ?? 0;
  const cacheReadTokens = used.cache_read_input_tokens ?? 0;
  const cacheWriteTokens = used.cache_creation_input_tokens ?? 0;
  const outputTokens = used.output_tokens ?? 0;
  const searches = used.server_tool_use?.web_search_requests ?? 0;
  const inputTokens = plain + cacheReadTokens + cacheWriteTokens;
  const input = (plain + cacheWriteTokens * CACHE_WRITE[ttl]) * price.input + cacheReadTokens * price.cacheRead;
  const usd = (input + outputTokens * price.output) * scaleAt(price, inputTokens) + searches * SEARCH_USD;
  return { calls: 1, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, searches, usd };
}

export interface CallSize {
  /** At most. */
  inputTokens: number;
  maxTokens: number;
  searches: number;
  ttl: CacheTtl;
  /** The length at which an earlier try was cut. */
  cutAt?: number | undefined;
}

/** At worst nothing is read from the cache, everything is written to it, and the reply runs to its limit. */
export function quoteFor(price: Price, { inputTokens, maxTokens, searches, ttl, cutAt }: CallSize): Quote {
  const tokens = inputTokens + searches * SEARCH_TOKENS;
  const scale = scaleAt(price, tokens);
  return {
    inputUsd: tokens * CACHE_WRITE[ttl] * price.input * scale + searches * SEARCH_USD,
    ...(searches > 0 && { searchUsd: CONTEXT_TOKENS * price.input * scaleAt(price, CONTEXT_TOKENS) }),
    usdPerToken: price.output * scale,
    maxTokens,
    minTokens: Math.min(maxTokens, cutAt === undefined ? SHORTEST_REPLY : cutAt * 2),
  };
}
