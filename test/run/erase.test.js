import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { meteredWorker } from '../platform/metered.js';
import { startEdaha } from '../support/index.js';

/** The built Worker, on which deleting from R2 waits for a page for as long as STALL is set. */
const STALLING = `
  import { env } from 'cloudflare:workers';
  export * from './engine.js';
  export { default } from './engine.js';
  if (env.STALL) Object.getPrototypeOf(env.BUCKET).delete = () => env.WEB.fetch(env.STALL);
`;

test('a deletion that a kill cuts short is finished, and leaves nothing to read', async () => {
  const worker = meteredWorker();
  writeFileSync(join(worker.folder, 'worker.js'), STALLING);
  const stalled = Promise.withResolvers();
  const edaha = await startEdaha({
    agents: { writer: { tools: [] } },
    script: { writer: 'Private.' },
    web: { '*': () => (stalled.resolve(), new Promise(() => {})) },
    vars: { STALL: 'https://example.com/' },
    worker: worker.folder,
  });
  onTestFinished(() => edaha.close().finally(worker.remove));
  const { id } = await edaha.run('writer', { prompt: 'Go', files: { 'a.txt': 'Private too.' } });

  edaha.request('DELETE', `/runs/${id}`).catch(() => {});
  await stalled.promise;
  await edaha.restart({ vars: { STALL: '' } });

  const bucket = await edaha.local().miniflare.getR2Bucket('BUCKET');
  const left = async () => (await bucket.list()).objects.map(({ key }) => key).filter((key) => key.includes(id));
  await vi.waitFor(async () => expect(await left()).toEqual([]), { timeout: 20_000 });
  expect((await edaha.get('/runs')).runs).toEqual([]);
  for (const path of ['', '/report', '/files', '/files/a.txt'])
    expect((await edaha.request('GET', `/runs/${id}${path}`)).status).toBe(404);
});
