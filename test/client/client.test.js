import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createClient } from '../../src/client/index.ts';

/** A client of a server that answers each request with the next of `replies`. */
async function clientOf(...replies) {
  const requests = [];
  const server = createServer((request, response) => replies[requests.push(request) - 1](response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}/`;
  return { requests, client: createClient({ url, token: 'secret', patience: 5000 }) };
}

const json =
  (value, status = 200) =>
  (response) =>
    response.writeHead(status).end(JSON.stringify(value));
const hangUp = (response) => response.destroy();
const event = (revision, status) =>
  `event: update\nid: ${revision}\ndata: ${JSON.stringify({ revision, run: { status }, nodes: [] })}\n\n`;

test('events go on from the last one, after a stream that closes and one that breaks', async () => {
  const { client, requests } = await clientOf(
    (response) => response.end(`: ping\n\n${event(1, 'running')}`),
    hangUp,
    (response) => response.end(event(2, 'waiting') + event(3, 'done').slice(0, 30)),
    (response) => response.end(event(3, 'done')),
  );
  expect((await Array.fromAsync(client.events('r'))).map(({ revision }) => revision)).toEqual([1, 2, 3]);
  expect(requests.map(({ headers }) => headers['last-event-id'])).toEqual([undefined, '1', '1', '2']);
});

test('a stream that falls silent is opened again', async () => {
  const { client, requests } = await clientOf(
    (response) => response.write(event(1, 'running')),
    (response) => response.end(event(2, 'done')),
  );
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const events = client.events('r');
  await events.next();
  const next = events.next();
  vi.advanceTimersByTime(40_000);
  expect((await next).value.revision).toBe(2);
  expect(requests[1].headers['last-event-id']).toBe('1');
});

test('a start that was cut off is sent again with the same key, and an answer is not', async () => {
  const { client, requests } = await clientOf(hangUp, json({ id: 'r' }, 202), hangUp);
  expect(await client.start({ agent: 'a' })).toBe('r');
  expect(requests[1].headers['idempotency-key']).toMatch(/./);
  expect(requests[1].headers['idempotency-key']).toBe(requests[0].headers['idempotency-key']);
  await expect(client.answer('r', 'q', 'yes')).rejects.toThrow('Could not reach');
});

test('a list is gathered from its pages', async () => {
  const { client, requests } = await clientOf(json({ runs: [1, 2], cursor: 'a b' }), json({ runs: [3], cursor: 'c' }));
  expect(await client.runs({ limit: 3 })).toEqual([1, 2, 3]);
  expect(requests.map(({ url }) => url)).toEqual(['/runs?limit=3', '/runs?cursor=a+b&limit=1']);
});

test("errors keep the server's words and code, and another kind of server is told apart", async () => {
  const { client } = await clientOf(json({ error: { code: 'not_found', message: 'No such run.' } }, 404), (response) =>
    response.end('<html>'),
  );
  await expect(client.run('r')).rejects.toMatchObject({ code: 'not_found', message: 'No such run.' });
  await expect(client.agents()).rejects.toThrow('does not answer as edaha does');
});
