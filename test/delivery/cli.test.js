import { expect, onTestFinished, test } from 'vitest';
import { startDiscord } from '../chat/mocks/discord.js';
import { startSlack } from '../chat/mocks/slack.js';
import { eventually, project } from '../cli/project.js';

async function withService(start, deliver) {
  const service = await start();
  onTestFinished(() => (service.close(), service.reset()));
  const here = await project({ writer: { tools: [], deliver } }, { writer: 'The digest' });
  Object.assign(here.env, service.vars);
  return { ...here, service };
}

test('run --deliver sends the report, and show tells of a failure', async () => {
  const { edaha, json, service } = await withService(startSlack, [{ slack: 'C1' }, { slack: 'COUT' }]);
  const { code, stderr } = await edaha('run', 'writer', 'Go', '--deliver');
  expect(code).toBe(0);
  expect(stderr).toContain('The report was sent to slack C1.');
  expect(service.messages).toMatchObject([{ text: 'The digest' }]);
  const shown = await edaha('show', /Run (\w+)/.exec(stderr)[1]);
  expect(shown.stderr).toContain('The report could not be sent to slack COUT. Slack refused it: not_in_channel');
  expect((await json('run', 'writer', 'Go')).deliveries).toEqual([]);
});

test('the server stays until a delivery has gone through, and then exits', async () => {
  const { edaha, host, service } = await withService(startSlack, [{ slack: 'C1' }]);
  service.plan(service.busy);
  const { stderr } = await edaha('run', 'writer', 'Go', '--deliver');
  expect(stderr).toContain('is still being sent');
  await service.told('The digest');
  await eventually(() => expect(host()).toBeNull());
});

test('--deliver says so when nothing was sent', async () => {
  const { edaha, service } = await withService(startSlack, [{ slack: 'C1' }]);
  const { stderr } = await edaha('run', 'writer', 'Go', '--deliver', '--rehearse');
  expect(stderr).toContain('Nothing was delivered');
  expect(service.requests).toEqual([]);
});

test('edaha discord registers the command, and explains a bad token', async () => {
  const { edaha, env, service } = await withService(startDiscord);
  expect((await edaha('discord', '--guild', '42')).stdout).toContain('client_id=77');
  expect(service.requests.at(-1)).toMatchObject({
    path: '/applications/77/guilds/42/commands',
    body: { name: 'edaha' },
  });
  env.DISCORD_BOT_TOKEN = 'wrong';
  expect(await edaha('discord')).toMatchObject({ code: 1, stderr: expect.stringContaining('Discord answered 401') });
});
