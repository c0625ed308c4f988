import { EventSourceParserStream } from 'eventsource-parser/stream';
import { hasEnded, type RunUpdate } from '../tree/views.ts';
import { pause, request, type Target } from './http.ts';

/** A run's updates up to its ending, each once, however often the stream breaks. */
export async function* followEvents(target: Target, path: string, after?: number): AsyncGenerator<RunUpdate> {
  for (;;) {
    const headers: Record<string, string> = after === undefined ? {} : { 'last-event-id': String(after) };
    const body = await request(target, path, { headers }, async (response) => response.body!);
    const events = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
    try {
      for (;;) {
        const event = (await events.read().catch(() => null))?.value;
        if (!event) break;
        if (event.event !== 'update') continue;
        const update = JSON.parse(event.data) as RunUpdate;
        after = update.revision;
        yield update;
        if (hasEnded(update.run.status)) return;
      }
    } finally {
      events.cancel().catch(() => {});
    }
    await pause(200);
  }
}
