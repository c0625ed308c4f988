import { expect, test } from 'vitest';
import { useChat } from './setup.js';

const chat = await useChat({ EDAHA_CHAT_RUNS_PER_HOUR: '3' });
const { edaha, slack, discord, line, telegram, webhook, hook, runs, delivered } = chat;

test('runs and follow-ups share one hourly cap across channels, which a refusal or an answer does not use', async () => {
  await hook(slack.say('topical'));
  await hook(slack.say('writer one'));
  const under = await slack.told('Turn 1');
  await delivered((await runs())[0].id);
  await hook(slack.reply('two', under));
  await slack.told('Turn 2');
  await hook(telegram.say('asker three'));
  const question = await telegram.told('Which colour?');

  await hook(slack.reply('four', under));
  await slack.told('cap of 3');
  await hook(telegram.reply('Red', question));
  await telegram.told('Painted Red');
  await edaha.restart();
  expect((await hook(webhook.signed({ agent: 'writer', text: 'five' }))).status).toBe(429);
  expect(edaha.model.requestsOf('writer')).toHaveLength(2);
});

test('requests that come together do not pass the cap', async () => {
  await edaha.restart({ vars: { EDAHA_CHAT_RUNS_PER_HOUR: '5' } });
  const requests = Array.from({ length: 8 }, () => hook(webhook.signed({ agent: 'writer', text: 'rush' })));
  expect((await Promise.all(requests)).filter(({ status }) => status === 202)).toHaveLength(2);
});

test('a webhook that met the cap is taken when it comes again and there is room', async () => {
  const request = webhook.signed({ agent: 'writer', text: 'later' });
  expect((await hook(request)).status).toBe(429);
  await edaha.restart({ vars: { EDAHA_CHAT_RUNS_PER_HOUR: '100' } });
  expect((await hook(request)).status).toBe(202);
  await webhook.told('Turn 1 on later');
});

test('a follow-up needs its agent to be open, and its chat listed, still', async () => {
  await hook(slack.say('writer one'));
  const under = await slack.told('Turn 1');
  await delivered((await runs())[0].id);

  await edaha.restart({ vars: { SLACK_ALLOW: '' } });
  await hook(slack.reply('unlisted', under));
  await edaha.restart({ vars: { SLACK_ALLOW: 'U1', EDAHA_CHAT_AGENTS: '' } });
  await hook(slack.reply('closed', under));
  await slack.told('writer is not open to chat');
  await hook(slack.say('writer two'));
  await slack.told('No agent is open to chat');
  expect(slack.messages.filter(({ text }) => text.includes('is not open'))).toHaveLength(1);
  expect(edaha.model.requests).toHaveLength(1);
});

test('with main open, any words are a request', async () => {
  await edaha.restart({ vars: { EDAHA_CHAT_AGENTS: 'main' } });
  edaha.script({ main: ({ latest }) => `Heard ${latest}` });
  await hook(slack.say('what is new?'));
  await slack.told('Heard what is new?');
});

test('each hook is off until its secret is set', async () => {
  const hooks = {
    SLACK_SIGNING_SECRET: slack.say('help'),
    DISCORD_PUBLIC_KEY: discord.say('help'),
    LINE_CHANNEL_SECRET: line.say('help'),
    TELEGRAM_WEBHOOK_SECRET: { ...telegram.say('help'), headers: {} },
    WEBHOOK_SIGNING_SECRET: webhook.signed({ agent: 'main' }),
  };
  await edaha.restart({ vars: Object.fromEntries(Object.keys(hooks).map((name) => [name, ''])) });
  for (const [name, request] of Object.entries(hooks)) {
    const response = await hook(request);
    expect([response.status, (await response.json()).error.message]).toEqual([401, expect.stringContaining(name)]);
  }
});
