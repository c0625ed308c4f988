import { expect, test, vi } from 'vitest';
import { httpError, stall, useEdaha } from '../support/index.js';

const edaha = useEdaha({
  agents: { writer: { tools: [] }, other: { tools: [] } },
  script: ({ latest }) => ({ fail: httpError(400), hang: stall() })[latest] ?? latest,
});

const latest = () => edaha.get('/agents/writer/report');

test('the latest report is that of the newest run that finished and is still there', async () => {
  expect((await edaha.request('GET', '/agents/writer/report')).status).toBe(404);
  const first = await edaha.run('writer', { prompt: 'first' });
  const second = await edaha.run('writer', { prompt: 'second' });
  const response = await edaha.request('GET', '/agents/writer/report');
  expect(await response.text()).toBe('second\n');
  expect(response.headers.get('content-location')).toBe(`/runs/${second.id}/report`);

  await edaha.run('other', { prompt: 'elsewhere' });
  await edaha.run('writer', { prompt: 'trial', trial: true });
  await edaha.run('writer', { prompt: 'fail' });
  const hanging = await edaha.start('writer', { prompt: 'hang' });
  await vi.waitFor(() => expect(edaha.model.requests.at(-1).latest).toBe('hang'), 10_000);
  expect(await latest()).toBe('second\n');
  await edaha.post(`/runs/${hanging}/cancel`);
  await edaha.post(`/runs/${second.id}/messages`, { text: 'fail' });
  expect((await edaha.wait(second.id)).run.status).toBe('failed');
  expect(await latest()).toBe('second\n');

  await edaha.request('DELETE', `/runs/${second.id}`);
  expect(await latest()).toBe('first\n');
  await edaha.request('DELETE', `/runs/${first.id}`);
  expect((await edaha.request('GET', '/agents/writer/report')).status).toBe(404);
});
