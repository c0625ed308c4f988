// How long a reply takes.
import { setTimeout as sleep } from 'node:timers/promises';
import { eventsOf, openStream, sendJson } from '../../../src/rehearsal/wire.ts';

export const FIRST_TOKEN_MS = 600;
export const TOKENS_PER_SECOND = 200;

/** Counts what a model writes, and not the ids and field names that the API puts around it. */
export function tokensWritten(content) {
  const written = content.map((block) => block.text ?? block.name + JSON.stringify(block.input));
  return Math.ceil(Buffer.byteLength(written.join('')) / 4);
}

export const writingMs = (tokens) => (tokens * 1000) / TOKENS_PER_SECOND;

async function until(time) {
  if (time > performance.now()) await sleep(Math.ceil(time - performance.now()));
}

/** Spreads a stream evenly between two times, so that a runtime can act on one call while the next is written. */
export async function sendPaced(response, message, { stream, from, to }) {
  if (!stream) return until(to).then(() => sendJson(response, 200, message));

  const events = eventsOf(message);
  const sizes = events.map((event) => (event.startsWith('event: content_block_delta') ? Buffer.byteLength(event) : 0));
  const total = sizes.reduce((sum, size) => sum + size);
  let sent = 0;
  await until(from);
  openStream(response);
  for (const [at, event] of events.entries()) {
    sent += sizes[at];
    await until(from + ((to - from) * sent) / total);
    response.write(event);
  }
  response.end();
}
