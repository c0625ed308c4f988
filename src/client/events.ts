import { EventSourceParserStream } from 'eventsource-parser/stream';
import { hasEnded, type RunUpdate } from '../tree/views.ts';
import { pause } from '../waiting.ts';
import { request, type Target } from './http.ts';

/** The server speaks every 15 seconds. A stream that outlived its network, as after sleep, only falls silent. */
const SILENT_MS = 40_000;

/** A run's updates up to its ending, each once, however often the stream breaks. */
export async function* followEvents(target: Target, path: string, after?: number): AsyncGenerator<RunUpdate> {
  for (;;) {
    const headers: Record<string, string> = after === undefined ? {} : { 'last-event-id': String(after) };
    const body = await request(target, path, { headers }, async (response) => response.body!);
    let silence: ReturnType<typeof setTimeout> | undefined;
    const hangUp = () => (clearTimeout(silence!), void events.cancel().catch(() => {}));
    const heard = () => (clearTimeout(silence!), (silence = setTimeout(hangUp, SILENT_MS)));
    const listening = new TransformStream<string, string>({ transform: (text, next) => (heard(), next.enqueue(text)) });
    const text = body.pipeThrough(new TextDecoderStream()).pipeThrough(listening);
    const events = text.pipeThrough(new EventSourceParserStream()).getReader();
    heard();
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
      hangUp();
    }
    await pause(200);
  }
}
