import type { ContentBlock, MessageCreateParams, Usage } from '@anthropic-ai/sdk/resources/messages';
import { tokensIn } from './wire.ts';

// Guesses at what a real model adds, which the stand-in's own words do not show.
const THINKING_TOKENS = 150;
const TOKENS_PER_SEARCH = 5000;
const SHORTEST_CACHED = 512;

/** What a real model might have billed for this exchange, with the turn before read from the prompt cache. */
export function usageOf(body: MessageCreateParams, content: ContentBlock[]): Partial<Usage> {
  const { system, tools, output_config, messages } = body;
  const tokensBefore = (end: number) => tokensIn([system, tools, output_config, messages.slice(0, end)]);
  const cacheable = (tokens: number) => (tokens >= SHORTEST_CACHED ? tokens : 0);

  const sent = tokensBefore(messages.length);
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
  const cached = JSON.stringify(body).includes('"cache_control":') ? cacheable(sent) : 0;
  const read = cached && lastReply > 0 ? cacheable(tokensBefore(lastReply)) : 0;
  const searches = content.filter((block) => block.type === 'server_tool_use').length;
  return {
    input_tokens: sent - cached + searches * TOKENS_PER_SEARCH,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: cached - read,
    output_tokens: Math.min(tokensIn(content) + THINKING_TOKENS, body.max_tokens),
  };
}
