import { createHmac } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { eventually } from '../chat/mocks/service.js';
import { linkIn, longReport, SITE, useChat } from '../chat/setup.js';
import { httpError } from '../support/index.js';

const { edaha, slack, discord, line, telegram, webhook, delivered, hook, open, runs } = await useChat();

const run = async (deliver, answer = 'The digest') => {
  edaha.script({ writer: answer });
  return edaha.run('writer', { prompt: 'Go', deliver });
};
const findings = ({ messages }) => messages.flatMap(({ text }) => text.match(/Finding \d+/g) ?? []);
const allFindings = (count) => longReport(count).match(/Finding \d+/g);

test("true sends to the agent's own list, and a run that does not ask sends nothing", async () => {
  expect((await run(undefined, 'Unasked')).run.deliveries).toEqual([]);
  const { id, run: ended } = await run(true);
  expect(ended.deliveries).toHaveLength(1);
  expect((await delivered(id)).deliveries).toEqual([
    { channel: 'slack', to: 'C7', kind: 'report', round: 1, status: 'sent', error: null },
  ]);
  expect(slack.messages).toMatchObject([{ chat: 'C7', text: 'The digest' }]);
});

test('a list takes its place, and reaches each channel once', async () => {
  const list = [
    { slack: 'C8' },
    { slack: 'C8' },
    { discord: '12' },
    { line: 'U3' },
    { telegram: -4 },
    { webhook: 'ARCHIVE' },
  ];
  const { id } = await run(list);
  await delivered(id);
  const others = [slack, discord, line, telegram].map(({ messages }) => messages.map(({ chat }) => chat));
  expect(others).toEqual([['C8'], ['12'], ['U3'], ['-4']]);
  expect(webhook.messages).toMatchObject([{ type: 'run.ended', data: { id, status: 'done', report: 'The digest\n' } }]);
});

test('the report of a resume goes to the list again', async () => {
  const { id } = await run([{ webhook: 'ARCHIVE' }], httpError(400));
  edaha.script({ writer: 'The digest' });
  await edaha.post(`/runs/${id}/resume`);
  await edaha.wait(id);
  await delivered(id);
  expect(webhook.messages.map(({ data }) => [data.round, data.status])).toEqual([
    [1, 'failed'],
    [2, 'done'],
  ]);
});

test('the answer to a follow-up goes to whoever asked, and not to the list', async () => {
  const { id } = await run(true);
  await delivered(id);
  edaha.script({ writer: 'Between us' });
  await edaha.post(`/runs/${id}/messages`, { text: 'And?' });

  expect((await edaha.wait(id)).report).toBe('Between us\n');
  expect((await delivered(id)).deliveries).toHaveLength(1);
  expect(slack.messages).toMatchObject([{ text: 'The digest' }]);
  expect(await edaha.get('/agents/writer/report')).toBe('The digest\n');
});

test('a bad list is refused before anything is paid for', async () => {
  for (const deliver of [[{ webhook: 'https://example.com/hook' }], [{ fax: '1' }], 'slack']) {
    const response = await edaha.request('POST', '/runs', { agent: 'writer', deliver });
    expect(response.status).toBe(400);
    expect((await response.json()).error.message).toContain('deliver');
  }
  expect(edaha.model.requests).toEqual([]);
});

test('an empty answer is not sent, and a failure is', async () => {
  await edaha.restart({ agents: { quiet: { steps: [{ Return: { template: ' ' } }], deliver: [{ slack: 'C7' }] } } });
  expect((await edaha.run('quiet', { deliver: true })).run).toMatchObject({ status: 'done', deliveries: [] });
  await delivered((await run(true, httpError(400, { message: 'No credit' }))).id);
  expect(slack.messages.map(({ text }) => text)).toEqual([expect.stringMatching(/writer did not finish.*No credit/)]);
});

test('a split report goes on from the part that failed, across a restart, and holds up no other address', async () => {
  discord.plan(null, [429, { retry_after: 2 }]);
  const { id } = await run([{ discord: '12' }, { slack: 'C7' }], longReport(12));
  await eventually(async () =>
    expect((await edaha.get(`/runs/${id}`)).deliveries).toMatchObject([
      { status: 'pending', error: 'Discord answered 429.' },
      { status: 'sent' },
    ]),
  );
  expect((await runs('&active=true')).map((one) => one.id)).toEqual([id]);
  await edaha.restart();
  await discord.told('Finding 11');
  expect(findings(discord)).toEqual(allFindings(12));
  expect(findings(slack)).toEqual(allFindings(12));
});

test('an outage is tried again with longer waits, under the same id', async () => {
  webhook.plan([503, {}], [500, {}]);
  await delivered((await run([{ webhook: 'ARCHIVE' }])).id);
  const [first, second, third] = webhook.requests;
  expect(second.at - first.at).toBeGreaterThanOrEqual(1000);
  expect(third.at - second.at).toBeGreaterThanOrEqual(2000);
  expect(new Set(webhook.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
  expect(webhook.messages).toHaveLength(1);
});

test('a lasting failure shows on the run and in the list, without secrets', async () => {
  telegram.plan([401, { description: `No bot ${telegram.vars.TELEGRAM_BOT_TOKEN}` }]);
  webhook.plan([307, {}, { location: `${slack.url}/elsewhere` }]);
  const { id } = await run([{ slack: 'COUT' }, { telegram: 4 }, { webhook: 'UNSET' }, { webhook: 'ARCHIVE' }]);
  const { status, deliveries } = await delivered(id);
  expect(status).toBe('done');
  expect(deliveries.map((delivery) => `${delivery.status}: ${delivery.error}`)).toEqual([
    'failed: Slack refused it: not_in_channel',
    'failed: Telegram answered 401: No bot [secret]',
    'failed: UNSET is not set.',
    'failed: ARCHIVE answered 307.',
  ]);
  await eventually(async () => expect((await runs())[0].deliveries).toEqual(deliveries));
});

test('deleting a run drops what it had not sent', async () => {
  slack.plan([500, {}]);
  const { id } = await run(true);
  await eventually(() => expect(slack.requests).toHaveLength(1));
  expect((await edaha.request('DELETE', `/runs/${id}`)).status).toBe(204);
  // This one's retry falls due after the deleted one's would have.
  slack.plan([500, {}]);
  await delivered((await run(true, 'Later')).id);
  expect(slack.messages.map(({ text }) => text)).toEqual(['Later']);
});

describe('a link', () => {
  async function shared(report) {
    const { id } = await run([{ webhook: 'ARCHIVE' }], report);
    await delivered(id);
    return { id, link: webhook.messages.at(-1).data.url };
  }

  test('opens a page on which nothing runs or loads', async () => {
    const hazards = '<script>alert(1)</script> [a](javascript:alert(1)) ![b](https://example.com/b.png)';
    const response = await open((await shared(`# Pumps </title>\n\n| A | B |\n|-|-|\n| 1 | 2 |\n\n${hazards}`)).link);
    const page = await response.text();
    expect(page).toContain('<title>Pumps &lt;/title&gt;</title>');
    expect(page).toContain('<td>2</td>');
    expect(page).not.toMatch(/<script|<img|href="javascript/);
    expect(response.headers.get('content-security-policy')).toContain("default-src 'none'");
    expect(response.headers.get('referrer-policy')).toBe('no-referrer');
  });

  test('opens that report alone, until it expires or the run is deleted', async () => {
    const [one, other] = [await shared('One'), await shared('Other')];
    const [, , round, expires, signature] = new URL(one.link).pathname.split('/').slice(1);
    const statusOf = async (...parts) => (await open(`${SITE}/shared/${parts.join('/')}`)).status;
    expect(await statusOf(other.id, round, expires, signature)).toBe(401);
    expect(await statusOf(one.id, 2, expires, signature)).toBe(401);
    expect(await statusOf(one.id, round, Number(expires) + 1, signature)).toBe(401);
    const past = createHmac('sha256', 'test-token').update(JSON.stringify(['report', one.id, round, '1000']));
    expect(await statusOf(one.id, round, 1000, past.digest('hex').slice(0, 32))).toBe(403);

    expect(await statusOf(one.id, round, expires, signature)).toBe(200);
    await edaha.request('DELETE', `/runs/${one.id}`);
    expect(await statusOf(one.id, round, expires, signature)).toBe(404);
  });

  test('stands for the rest of a long report; with no address, the command does', async () => {
    await delivered((await run([{ discord: '12' }], longReport(100))).id);
    expect(await (await open(linkIn(discord.messages.at(-1).text))).text()).toContain('Finding 99');
    discord.reset();
    await edaha.restart({ vars: { EDAHA_URL: '' } });
    const { id } = await delivered((await run([{ discord: '12' }], longReport(100))).id);
    expect(discord.messages).toHaveLength(20);
    expect(discord.messages.at(-1).text).toContain(`edaha show ${id}`);
  });
});

test('a rehearsal sends nothing, even with the secrets at hand', async () => {
  await edaha.restart({ vars: { EDAHA_REHEARSAL: '1' } });
  expect((await run(true)).run).toMatchObject({ status: 'done', rehearsal: true, deliveries: [] });
  expect((await hook(slack.say('writer Go'))).status).toBe(403);
  expect(slack.requests).toEqual([]);
});
