import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { download } from '../../src/fetch/download.ts';
import { answer, failWith, startSite } from './site.js';

const site = await startSite();
afterAll(() => site.close());

const get = ({ url }, options) => download(url, { fetcher: { fetch }, allowHosts: site.host, ...options });
const textAt = async (route, options) => new TextDecoder().decode((await get(route, options)).bytes);
const redirect = (location) => failWith(302, { location });

test('follows redirects, saying who asks, and gives the final URL', async () => {
  const target = site.add(answer('here', 'text/csv'));
  const got = await get(site.add(redirect(new URL(target.url).pathname)));
  expect(got).toEqual({ url: target.url, contentType: 'text/csv', bytes: Buffer.from('here') });
  expect(target.requests[0].headers).toMatchObject({ 'user-agent': expect.stringContaining('edaha'), accept: '*/*' });
});

test('sends nothing to a host that is not allowed, directly or by a redirect', async ({ onTestFinished }) => {
  const other = await startSite();
  onTestFinished(() => other.close());
  const hidden = other.add(answer('secret'));
  for (const route of [hidden, site.add(redirect(hidden.url))]) {
    await expect(get(route)).rejects.toMatchObject({ code: 'forbidden', message: expect.stringContaining(other.host) });
  }
  expect(hidden.requests).toEqual([]);
});

test('keeps a password out of its message', async () => {
  await expect(get({ url: `http://me:secret@${site.host}/0` })).rejects.toThrow(`fetch http://${site.host}/0: `);
});

test('ends a loop of redirects', async () => {
  const loop = site.add((response) => redirect(loop.url)(response));
  await expect(get(loop)).rejects.toThrow(/redirects more than 10 times/);
});

test.each([
  ['a 503', failWith(503)],
  ['a 429', failWith(429)],
  ['a dropped connection', (response) => response.destroy()],
  ['a cut body', (response) => response.writeHead(200, { 'content-length': 9 }).write('a', () => response.destroy())],
])('tries once more after %s', async (_, failure) => {
  expect(await textAt(site.add(failure, answer('fine')))).toBe('fine');
  const down = site.add(failure);
  await expect(get(down)).rejects.toThrow(down.url);
  expect(down.requests).toHaveLength(2);
});

test.each([[404], [429, { 'retry-after': '600' }]])('does not retry a lasting %s', async (status, headers) => {
  const route = site.add(failWith(status, headers));
  await expect(get(route)).rejects.toThrow(`${route.url}: the server answered ${status}`);
  expect(route.requests).toHaveLength(1);
});

test.each([
  ['declared', (response) => response.writeHead(200, { 'content-length': 5000 }).flushHeaders()],
  ['undeclared', (response) => response.write('a'.repeat(5000))],
  ['compressed', answer(gzipSync('a'.repeat(5000)), 'text/plain', 200, { 'content-encoding': 'gzip' })],
])('refuses a %s size past the limit', async (_, reply) => {
  await expect(get(site.add(reply), { maxBytes: 1000 })).rejects.toThrow(/larger than the limit of 1000 bytes/);
});

test.each([
  ['headers that never come', () => {}],
  ['a body that never ends', (response) => response.write('a')],
])('hangs up on %s', async (_, reply) => {
  const closed = Promise.withResolvers();
  const route = site.add((response) => {
    response.on('close', closed.resolve);
    reply(response);
  });
  await expect(get(route, { timeoutMs: 500 })).rejects.toThrow(/longer than the limit of 0.5 s/);
  await closed.promise;
});

test('each request takes a turn, and the wait is not timed', async () => {
  let turns = 0;
  const inTurn = async (work) => {
    if (turns++ === 0) await sleep(1100);
    await work();
  };
  expect(await textAt(site.add(redirect(site.add(answer('fine')).url)), { inTurn, timeoutMs: 1000 })).toBe('fine');
  expect(turns).toBe(2);
});

test("stops with the caller's reason", async () => {
  const stop = new AbortController();
  const reason = new Error('cancelled');
  const route = site.add(() => stop.abort(reason));
  await expect(get(route, { signal: stop.signal })).rejects.toBe(reason);
  expect(route.requests).toHaveLength(1);
});
