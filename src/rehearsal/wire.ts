// The serving side of the Messages API's wire format.
import type { ContentBlock, Message, StopReason, Usage } from '@anthropic-ai/sdk/resources/messages';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

const PIECE = /.{1,400}/gsu;

export const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll('-', '')}`;

export const textBlock = (text: string): ContentBlock => ({ type: 'text', text, citations: null });

export const callBlock = (name: string, input: unknown): ContentBlock => ({
  type: 'tool_use',
  id: newId('toolu'),
  name,
  input,
  caller: { type: 'direct' },
});

/** A server-side search and what it found. */
export function searchBlocks(query: string, sources: { title: string; url: string }[]): ContentBlock[] {
  const id = newId('srvtoolu');
  const caller = { type: 'direct' } as const;
  const content = sources.map((source) => ({
    ...source,
    type: 'web_search_result' as const,
    page_age: null,
    encrypted_content: newId('page'),
  }));
  return [
    { type: 'server_tool_use', id, name: 'web_search', input: { query }, caller },
    { type: 'web_search_tool_result', tool_use_id: id, content, caller },
  ];
}

/** About four bytes to a token, which holds across scripts better than a count of characters. */
export const tokensIn = (value: unknown) => Math.ceil(Buffer.byteLength(JSON.stringify(value)) / 4);

export function replyOf(model: string, content: ContentBlock[], usage: Partial<Usage>, stop?: StopReason): Message {
  const searches = content.filter((block) => block.type === 'web_search_tool_result').length;
  return {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model,
    content,
    container: null,
    diagnostics: null,
    stop_reason: stop ?? (content.some((block) => block.type === 'tool_use') ? 'tool_use' : 'end_turn'),
    stop_details: stop === 'refusal' ? { type: 'refusal', category: null, explanation: null } : null,
    stop_sequence: null,
    usage: {
      input_tokens: 0,
      output_tokens: tokensIn(content),
      cache_creation: null,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: 0,
      inference_geo: null,
      output_tokens_details: null,
      server_tool_use: searches ? { web_search_requests: searches, web_fetch_requests: 0 } : null,
      service_tier: 'standard',
      speed: null,
      ...usage,
    },
  };
}

/** A block as a stream opens it, and the deltas that fill it in. */
function split(block: ContentBlock): [opening: object, deltas: object[]] {
  const pieces = (type: string, field: string, whole: string) =>
    (whole.match(PIECE) ?? []).map((piece) => ({ type, [field]: piece }));

  if (block.type === 'text') {
    const citations = (block.citations ?? []).map((citation) => ({ type: 'citations_delta', citation }));
    return [{ ...block, text: '', citations: null }, [...citations, ...pieces('text_delta', 'text', block.text)]];
  }
  if (block.type === 'thinking') {
    const signature = { type: 'signature_delta', signature: block.signature };
    return [
      { ...block, thinking: '', signature: '' },
      [...pieces('thinking_delta', 'thinking', block.thinking), signature],
    ];
  }
  if (block.type === 'tool_use' || block.type === 'server_tool_use') {
    return [{ ...block, input: {} }, pieces('input_json_delta', 'partial_json', JSON.stringify(block.input))];
  }
  return [block, []];
}

export const event = (type: string, fields: object = {}) =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;

/** A message as server-sent events. The last two carry its ending. */
export function eventsOf(message: Message): string[] {
  const { content, stop_reason, stop_details, stop_sequence, usage } = message;
  const opening = { ...message, content: [], stop_reason: null, stop_details: null };
  return [
    event('message_start', { message: { ...opening, usage: { ...usage, output_tokens: 1, server_tool_use: null } } }),
    event('ping'),
    ...content.flatMap((block, index) => {
      const [content_block, deltas] = split(block);
      return [
        event('content_block_start', { index, content_block }),
        ...deltas.map((delta) => event('content_block_delta', { index, delta })),
        event('content_block_stop', { index }),
      ];
    }),
    event('message_delta', { delta: { stop_reason, stop_details, stop_sequence, container: null }, usage }),
    event('message_stop'),
  ];
}

export const openStream = (response: ServerResponse) =>
  response.writeHead(200, { 'content-type': 'text/event-stream' });

export function sendJson(response: ServerResponse, status: number, body: object, headers: object = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function sendMessage(response: ServerResponse, message: Message, streaming = false) {
  if (streaming) openStream(response).end(eventsOf(message).join(''));
  else sendJson(response, 200, message);
}

/** Serves on a free loopback port. */
export async function listen(handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>) {
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    handle(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else sendJson(response, 400, { type: 'error', error: { type: 'invalid_request_error', message: String(error) } });
    });
  });
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: async () => {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
