// What an MCP server sends, before the SDK reads it: bounded in size, and with its long numbers kept as text.
import { type EventSourceMessage, EventSourceParserStream } from 'eventsource-parser/stream';
import { hasCode } from '../../errors.ts';
import { isObject, type Json, parseJson } from '../../json.ts';

const MOST_BYTES = 10 * 2 ** 20;

/** Undefined for what the SDK should see as it came, and complain of. */
function messageIn(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch (error) {
    if (hasCode(error, 'too_large')) throw error;
    return undefined;
  }
}

const exact = (text: string, message = messageIn(text)) => (message === undefined ? text : JSON.stringify(message));

/** Calls `cutShort` if the stream ends with no response and no way to resume, as the SDK would wait on. */
function exactEvents(body: ReadableStream<Uint8Array>, cutShort: () => void): ReadableStream<Uint8Array> {
  let isAnswered = false;
  let isResumable = false;
  let retry = '';
  const parser = new EventSourceParserStream({ onRetry: (milliseconds) => (retry = `retry: ${milliseconds}\n`) });
  const { readable, writable } = new TransformStream<EventSourceMessage, Uint8Array>({
    transform({ id, event, data }, controller) {
      const message = messageIn(data);
      isAnswered ||= isObject(message) && ('result' in message || 'error' in message);
      isResumable ||= Boolean(id);
      const head = `${id ? `id: ${id}\n` : ''}${event ? `event: ${event}\n` : ''}${retry}`;
      controller.enqueue(Buffer.from(`${head}data: ${exact(data, message).replaceAll('\n', '\ndata: ')}\n\n`));
    },
  });
  const ended = () => isAnswered || isResumable || cutShort();
  body.pipeThrough(new TextDecoderStream()).pipeThrough(parser).pipeTo(writable).then(ended, ended);
  return readable;
}

/** The `fetch` for one session. It aborts `broken` when the session can get no answer. */
export function sessionFetch(fetcher: Pick<Fetcher, 'fetch'>, broken: AbortController) {
  let bytes = 0;
  return async (url: string | URL, init?: RequestInit) => {
    const response = await fetcher.fetch(url, init);
    if (!response.body) return response;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        if ((bytes += chunk.length) > MOST_BYTES) broken.abort(new Error('it sent over 10 MB'));
        broken.signal.throwIfAborted();
        controller.enqueue(chunk);
      },
    });
    const body = response.body.pipeThrough(counter);
    const type = response.ok ? (response.headers.get('content-type') ?? '').toLowerCase() : '';
    if (type.startsWith('application/json')) return new Response(exact(await new Response(body).text()), response);
    if (!type.startsWith('text/event-stream')) return new Response(body, response);
    const awaitsAnswer = init?.method === 'POST' && response.status === 200;
    const cutShort = () => awaitsAnswer && !init.signal?.aborted && broken.abort(new Error('its reply was cut short'));
    return new Response(exactEvents(body, cutShort), response);
  };
}
