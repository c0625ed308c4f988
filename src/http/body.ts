import { bodyLimit } from 'hono/body-limit';
import { every } from 'hono/combine';
import { createMiddleware } from 'hono/factory';
import { Fault } from '../errors.ts';
import { parseJson } from '../json.ts';
import { LARGEST_BODY_MB } from '../run/sizes.ts';

const DRAIN_MS = 2000;

export const limitedTo = (megabytes: number) =>
  bodyLimit({
    maxSize: megabytes * 2 ** 20,
    async onError({ req: { raw } }) {
      // A client that is cut off while it still sends sees a broken pipe, and not the reason.
      if (raw.body && !raw.body.locked)
        await Promise.race([raw.body.pipeTo(new WritableStream()), scheduler.wait(DRAIN_MS)]);
      throw new Fault(`The body is over ${megabytes} MB.`, 'too_large');
    },
  });

/** Every body is JSON, however it is labelled (`curl -d` says it is a form), and no body is `{}`. */
const asJson = createMiddleware(async (c, next) => {
  if (c.req.method === 'POST') {
    // Written again, so that what reads it next finds each long whole number as text.
    const body = JSON.stringify(parseJson((await c.req.raw.text()).trim() || '{}'));
    const headers = new Headers(c.req.raw.headers);
    headers.set('content-type', 'application/json');
    c.req.raw = new Request(c.req.url, { method: 'POST', headers, body });
  }
  await next();
});

export const boundedJson = every(limitedTo(LARGEST_BODY_MB), asJson);
