import type { ContentBlockParam, MessageCreateParams } from '@anthropic-ai/sdk/resources/messages';
import type { JsonObject } from '../json.ts';

/** A tool call made earlier in the conversation, with what came back. */
export interface Exchange {
  name: string;
  input: JsonObject;
  text: string;
  isError: boolean;
}

/** A Messages request, read for whoever has to answer it. */
export interface ModelRequest {
  model: string;
  system: string;
  /** The text of the first message. */
  prompt: string;
  /** The text of the last message, without its tool results. */
  latest: string;
  /** From 1. */
  turn: number;
  tools: string[];
  /** The calls of the turn before. */
  results: Exchange[];
  /** The calls of every turn so far. */
  history: Exchange[];
  /** What structured output asks for. */
  schema: JsonObject | undefined;
  body: MessageCreateParams;
}

export const blocksOf = <Block>(content: string | Block[] = []) =>
  typeof content === 'string' ? [{ type: 'text' as const, text: content }] : content;

const textIn = (content?: string | { type: string; text?: string }[]) =>
  blocksOf(content)
    .flatMap((block) => block.text ?? [])
    .join('\n');

function exchangesIn(blocks: ContentBlockParam[], calls: Map<string, { name: string; input: unknown }>): Exchange[] {
  return blocks.flatMap((block) => {
    if (block.type !== 'tool_result') return [];
    const call = calls.get(block.tool_use_id);
    if (!call) return [];
    const isError = block.is_error ?? false;
    return [{ name: call.name, input: call.input as JsonObject, text: textIn(block.content), isError }];
  });
}

export function readRequest(body: MessageCreateParams): ModelRequest {
  const contents = body.messages.map(({ content }) => blocksOf<ContentBlockParam>(content));
  const blocks = contents.flat();
  const calls = new Map(blocks.flatMap((block) => (block.type === 'tool_use' ? [[block.id, block]] : [])));
  const lastReply = body.messages.findLastIndex(({ role }) => role === 'assistant');
  return {
    model: body.model,
    system: textIn(body.system),
    prompt: textIn(contents[0]),
    latest: textIn(contents.at(-1)),
    turn: body.messages.filter(({ role }) => role === 'assistant').length + 1,
    tools: (body.tools ?? []).flatMap((tool) => ('name' in tool ? tool.name : [])),
    results: exchangesIn(contents.slice(lastReply + 1).flat(), calls),
    history: exchangesIn(blocks, calls),
    schema: body.output_config?.format?.schema as JsonObject | undefined,
    body,
  };
}
