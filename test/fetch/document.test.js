import { build } from 'esbuild';
import { convertV4MiniflareOptions, Miniflare } from 'miniflare';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { answer, failWith, startSite } from './site.js';

const { outputFiles } = await build({
  entryPoints: [`${import.meta.dirname}/worker.js`],
  outdir: import.meta.dirname,
  write: false,
  bundle: true,
  splitting: true,
  format: 'esm',
  conditions: ['workerd'],
  external: ['node:*'],
  loader: { '.wasm': 'copy' },
});
const modules = outputFiles
  .toSorted((a, b) => b.path.endsWith('worker.js') - a.path.endsWith('worker.js'))
  .map(({ path, contents, text }) =>
    path.endsWith('.wasm') ? { type: 'CompiledWasm', path, contents } : { type: 'ESModule', path, contents: text },
  );
const workerd = new Miniflare(
  convertV4MiniflareOptions({
    modules,
    modulesRoot: import.meta.dirname,
    cf: false,
    compatibilityDate: '2026-12-01',
    compatibilityFlags: ['nodejs_compat'],
    handleStructuredLogs() {},
    r2Buckets: ['BUCKET'],
    serviceBindings: { WEB: { network: { allow: ['127.0.0.1/32'] } }, PUBLIC: { network: { allow: ['public'] } } },
  }),
);
const site = await startSite();
afterAll(() => workerd.dispose());
afterAll(() => site.close());

async function get({ url }, options) {
  const body = JSON.stringify({ url, allowHosts: site.host, ...options });
  return (await workerd.dispatchFetch('http://worker/', { method: 'POST', body })).json();
}

const byName = ({ url }) => ({ url: url.replace('127.0.0.1', 'localhost') });
const xml = (title) => `<rss><channel><item><title>${title}</title><link>/mill</link></item></channel></rss>`;
const feed = (title) => answer(xml(title), 'application/rss+xml');
const page = answer('<!doctype html><p>Back soon</p>', 'text/html');

describe('kinds', () => {
  const items = (title) => [expect.objectContaining({ title, link: `http://${site.host}/mill` })];
  const jsonFeed = { version: 'https://jsonfeed.org/version/1', items: [{ title: 'Mill', url: '/mill' }] };

  test.each([
    ['feed', answer(xml('Mill'), 'text/html'), items('Mill')],
    ['feed', answer(Buffer.from(xml('\x90\x85'), 'latin1'), 'text/xml; charset=Shift_JIS'), items('水')],
    ['feed', answer(JSON.stringify(jsonFeed), 'application/json'), items('Mill')],
    ['json', answer('{"a": ["[\\"{"]}'), { a: ['["{'] }],
    ['feed', answer(gzipSync(xml('Mill')), 'text/xml', 200, { 'content-encoding': 'gzip' }), items('Mill')],
    ['json', answer('42', 'application/json'), 42],
    ['text', answer('[1] A note'), '[1] A note'],
    ['text', answer('<p>A readme</p>', 'text/markdown'), '<p>A readme</p>'],
    [
      'page',
      answer('<nav>Menu</nav><form><p>See <a href="/a">é</a></p></form>', 'text/html'),
      `See [é](http://${site.host}/a)`,
    ],
  ])('reads %s (%#)', async (kind, reply, value) => expect(await get(site.add(reply))).toEqual({ kind, value }));

  test.each([
    [/binary \(image\/png\)/, answer('PNG', 'image/png')],
    [/binary/, answer('a\0b', 'application/octet-stream')],
    [/not valid JSON/, answer('{"a":', 'application/json')],
    [/nested more than 100/, answer('['.repeat(101) + ']'.repeat(101))],
    [/cut short/, answer(xml('Mill').slice(0, -9))],
    [/HTML page, not a feed/, page, { expect: 'feed' }],
    [/longer than the limit/, (response) => response.write('a'), { timeoutMs: 200 }],
    [/longer than the limit/, () => {}, { timeoutMs: 200 }],
    [/larger than the limit/, (response) => response.write('a'.repeat(200)), { maxBytes: 100 }],
    [/connection failed/, (response) => response.destroy()],
  ])('refuses with %s', async (cause, reply, options) => {
    const route = site.add(reply);
    const { name, message } = await get(route, options);
    expect(name).toBe('Fault');
    expect(message).toMatch(cause);
    expect(message).toContain(route.url);
  });
});

test("the network's policy refuses a name that resolves to a private address", async () => {
  const route = site.add(feed('Hidden'));
  const refusal = await get(byName(route), { via: 'PUBLIC', allowHosts: 'localhost' });
  expect(refusal).toMatchObject({ code: 'forbidden', message: expect.stringContaining('resolves to an address') });
  expect(route.requests).toEqual([]);
});

describe('the last good copy', () => {
  test.each([
    [/503/, failWith(503)],
    [/403/, failWith(403)],
    [/HTML page/, page],
    [/answers with text/, answer('')],
    [/cut short/, answer(xml('Newer').slice(0, -9))],
  ])('stands in after %s', async (cause, failure) => {
    const route = site.add(feed('Old'), feed('New'), failure);
    await get(route);
    const before = Date.now();
    const fresh = await get(route);
    expect(fresh).toEqual({ kind: 'feed', value: [expect.objectContaining({ title: 'New' })] });
    const { stale, ...copy } = await get(route);
    expect(copy).toEqual(fresh);
    expect(stale.cause).toMatch(cause);
    expect(stale.savedAt).toBeGreaterThan(before - 1000);
  });

  test.each([
    [401, ''],
    [404, ''],
    [410, ''],
    [403, '?token=a'],
  ])('does not stand in for a %i%s, nor for an outage after it', async (status, query) => {
    const route = { url: site.add(feed('Private'), failWith(status), failWith(500)).url + query };
    expect(await get(route)).toMatchObject({ kind: 'feed' });
    expect(await get(route)).toMatchObject({ name: 'Fault', message: expect.stringContaining(`answered ${status}`) });
    expect(await get(route)).toMatchObject({ name: 'Fault', message: expect.stringContaining('answered 500') });
  });

  test('stands in for seven days', async () => {
    const route = site.add(feed('Mill'), page);
    await get(route);
    expect(await get(route, { daysLater: 6.9 })).toMatchObject({ kind: 'feed' });
    expect(await get(route, { daysLater: 7.1 })).toEqual({ kind: 'page', value: 'Back soon' });
  });

  test('does not stand in for a refused address', async () => {
    const route = site.add(feed('Mill'));
    await get(route);
    expect(await get(route, { allowHosts: '' })).toMatchObject({ code: 'forbidden' });
    expect(await get(route, { via: 'PUBLIC' })).toMatchObject({
      code: 'forbidden',
      message: expect.stringContaining('EDAHA_ALLOW_HOSTS'),
    });
    expect(route.requests).toHaveLength(1);
  });

  test('does not stand in for a refused redirect', async () => {
    const target = site.add(feed('Hidden'));
    const route = site.add(feed('Mill'), failWith(302, { location: byName(target).url }));
    await get(route);
    expect(await get(route)).toMatchObject({ code: 'forbidden' });
    expect(target.requests).toEqual([]);
  });

  test('a failure to save does not fail the fetch', async () => {
    expect(await get(site.add(feed('Mill')), { cannotSave: true })).toMatchObject({ kind: 'feed' });
  });
});
