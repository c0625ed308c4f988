import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { vi } from 'vitest';

export const eventually = (check) => vi.waitFor(check, { timeout: 15_000, interval: 20 });

let counter = 1000;
export const nextId = () => ++counter;

/** Thrown by a mock for a request that breaks a documented rule. It fails the test. */
class Breach extends Error {}

export function must(holds, rule) {
  if (!holds) throw new Breach(rule);
}

/**
 * A service on loopback. `answer({method, path, headers, raw, body}, keep)` gives `[status, body, headers]`, and calls
 * `keep` with each message that it takes.
 */
export async function startService(answer) {
  const messages = [];
  const requests = [];
  const breaches = [];
  const planned = [];
  let held;
  async function serve(incoming, response) {
    const raw = await text(incoming);
    const { method, url: path, headers } = incoming;
    const request = { method, path, headers, raw, body: raw ? JSON.parse(raw) : {}, at: Date.now() };
    requests.push(request);
    let reply;
    try {
      reply = planned.shift() ?? answer(request, (message) => messages.push({ ...message, at: Date.now() }));
    } catch (error) {
      breaches.push(error.message);
      reply = [400, { message: error.message }];
    }
    await held;
    const [status, body, extra] = reply;
    response.writeHead(status, { 'content-type': 'application/json', ...extra }).end(JSON.stringify(body));
  }
  const server = createServer((incoming, response) => void serve(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    messages,
    requests,
    /** Replies for the next requests; null lets one through. */
    plan: (...replies) => planned.push(...replies),
    /** Messages still show, but no request is answered until this promise is. */
    hold: (until) => (held = until),
    /** The first message with these words, once it has come. */
    told: (words) =>
      eventually(() => {
        const found = messages.find((message) => message.text.includes(words));
        if (!found)
          throw new Error(`No "${words}" in ${JSON.stringify(messages.map((one) => one.text.slice(0, 200)))}`);
        return found;
      }),
    reset() {
      messages.length = requests.length = planned.length = 0;
      if (breaches.length) throw new Error(`The service's rules were broken: ${breaches.splice(0).join('; ')}`);
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export const seconds = (ago = 0) => String(Math.floor(Date.now() / 1000) - ago);
