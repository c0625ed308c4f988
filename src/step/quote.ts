import type Anthropic from '@anthropic-ai/sdk';
import type { Price } from '../library/models.ts';
import { quoteFor } from '../model/cost.ts';
import type { Quote } from '../tree/messages.ts';
import type { Frame } from './frame.ts';

/** What the API adds: its own prompt on tools and formats, and the marks between messages. */
const OVERHEAD_TOKENS = 1000;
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
}

export function quoteOf(
  frame: Frame,
  price: Price,
  { ask, tokens, maxTokens = frame.agent.maxTokens, cutAt }: NextCall,
): Quote {
  const searches = frame.tools.reduce((most, tool) => most + (('max_uses' in tool && tool.max_uses) || 0), 0);
  const inputTokens = (tokens ?? frame.bytes) + OVERHEAD_TOKENS + tokensAtMost(ask);
  return quoteFor(price, { inputTokens, maxTokens, searches, ttl: frame.agent.cacheTtl ?? '5m', cutAt });
}
