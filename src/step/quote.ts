import type Anthropic from '@anthropic-ai/sdk';
import type { Price } from '../library/models.ts';
import { quoteFor } from '../model/cost.ts';
import type { Quote } from '../tree/messages.ts';
import type { Frame } from './frame.ts';

/** What the API adds: its own prompt on tools and formats, and the marks between messages. */
const OVERHEAD_TOKENS = 1000;
/** Fewer bytes than this are not worth a request to count their tokens. */
const WORTH_COUNTING = 4000;
/** The API calls its count an estimate. */
const COUNT_MARGIN = 1.05;
const IMAGE_TOKENS = 6000;

/** A token is at least a byte. */
function tokensAtMost(ask: Anthropic.ContentBlockParam[]): number {
  let images = 0;
  const json = JSON.stringify(ask, (_key, value: { type?: string } | null) =>
    value?.type === 'base64' ? (images++, null) : value,
  );
  return Buffer.byteLength(json) + images * IMAGE_TOKENS;
}

export interface NextCall {
  ask: Anthropic.ContentBlockParam[];
  /** The context's size so far, as the API counted it. */
  tokens?: number | undefined;
  maxTokens?: number;
  cutAt?: number | undefined;
  /** The API's count of the whole request; null if it gave none. */
  counted?: number | null;
}

export function quoteOf(
  frame: Frame,
  price: Price,
  { ask, tokens, maxTokens = frame.agent.maxTokens, cutAt, counted }: NextCall,
): Quote {
  const searches = frame.tools.reduce((most, tool) => most + (('max_uses' in tool && tool.max_uses) || 0), 0);
  const bytes = (tokens === undefined ? frame.bytes : 0) + tokensAtMost(ask);
  const inputTokens = counted ? Math.ceil(counted * COUNT_MARGIN) : (tokens ?? 0) + OVERHEAD_TOKENS + bytes;
  const quote = quoteFor(price, { inputTokens, maxTokens, searches, ttl: frame.agent.cacheTtl ?? '5m', cutAt });
  return { ...quote, input: counted !== undefined ? 'counted' : bytes > WORTH_COUNTING ? 'rough' : undefined };
}
