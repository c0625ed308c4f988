import { describe, expect, test } from 'vitest';
import { httpError, call, turns } from '../support/index.js';
import { eventually } from './mocks/service.js';
import { linkIn, longReport, useChat } from './setup.js';

const { edaha, slack, discord, line, telegram, webhook, hook, runs, delivered, open } = await useChat();

const prompts = () => edaha.model.requests.map(({ latest }) => latest);
const latestDelivered = async () => delivered((await runs())[0].id);

describe('slack', () => {
  test('its challenge is echoed', async () => {
    const response = await hook(slack.json({ type: 'url_verification', challenge: 'abc' }));
    expect(await response.json()).toEqual({ challenge: 'abc' });
  });

  test('a command opens a thread that names the person, and the report goes in it', async () => {
    await hook(slack.say('writer pumps'));
    const [opener, report] = [await slack.told('Started writer'), await slack.told('Turn 1')];
    expect(opener.blocks[0].text.text).toBe('<@U1>');
    expect(report.thread).toBe(opener.thread);
  });

  test('its notification has words, and no markup', async () => {
    edaha.script({ writer: '**[Rates rise](https://example.com/a)** by 5 * 3' });
    await hook(slack.say('writer https://example.com/a'));
    await slack.told('Rates rise');
    expect(slack.requests.at(-1).body.text).toBe('Rates rise by 5 * 3');
  });

  test('a mention is one run though it arrives as two events, and is answered in its thread', async () => {
    const text = '<@UBOT> writer <https://example.com/?a=1&amp;b=2|example.com>';
    for (const type of ['message', 'app_mention']) await hook(slack.event(type, text, { ts: '5.5' }));
    expect((await slack.told('Turn 1')).thread).toBe('5.5');
    expect(prompts()).toEqual(['https://example.com/?a=1&b=2']);
  });

  test("talk in a run's thread costs nothing, unless it is the asker's or names the bot", async () => {
    await hook(slack.say('writer pumps'));
    const under = await slack.told('Turn 1');
    await latestDelivered();
    await hook(slack.reply('nice', under, slack.colleague));
    await hook(slack.reply('<@U2> have a look', under));
    await hook(slack.reply('writer echo', under, { bot_id: 'B1' }));
    await hook(slack.reply('edited', under, { subtype: 'message_changed' }));
    await hook(slack.reply('writer elsewhere', { thread: '9.9' }));
    await hook(slack.reply('<@UBOT> and the price?', under, slack.colleague));
    await slack.told('Turn 2 on and the price?');
    expect(prompts()).toEqual(['pumps', 'and the price?']);
    expect((await latestDelivered()).origin.person).toBe('U1');
    await hook(slack.reply('and the noise?', under));
    await slack.told('Turn 3 on and the noise?');
  });

  test('the answer to a message from another door does not come to the chat', async () => {
    await hook(slack.say('writer pumps'));
    await slack.told('Turn 1');
    const { id, deliveries } = await latestDelivered();
    await edaha.post(`/runs/${id}/messages`, { text: 'Between us' });
    expect(await delivered(id)).toMatchObject({ round: 2, deliveries });
  });

  test('where the bot is not a member, the response URL carries the answer until it is used up', async () => {
    edaha.script({ writer: httpError(400) });
    await hook(slack.say('writer pumps', { chat: 'COUT' }));
    expect(await slack.told('did not finish')).toMatchObject({ by: 'ticket', chat: 'COUT' });
    const { id } = await latestDelivered();
    for (let resumes = 0; resumes < 4; resumes++) {
      await edaha.post(`/runs/${id}/resume`);
      await delivered(id);
    }
    expect(slack.requests.filter(({ path }) => path.startsWith('/commands'))).toHaveLength(5);
    expect((await delivered(id)).deliveries.at(-1)).toMatchObject({
      status: 'failed',
      error: 'Slack refused it: not_in_channel',
    });
  });

  test('a response URL takes no Markdown block, so links, tables and buttons go in the older markup', async () => {
    edaha.script({
      careful: turns(
        call('WebFetch', { url: 'https://example.com/page' }),
        '# News\n\n| Title | Outlet |\n|-|-|\n| [A \\| B <!here>](https://example.com/page) | R&D_1 |',
      ),
    });
    await hook(slack.say('careful look', { chat: 'COUT' }));
    const { buttons } = await slack.told('needs your approval');
    await hook(slack.press(buttons[0], { chat: 'COUT' }));
    expect((await slack.told('Outlet')).text).toBe(
      '*News*\n\n• <https://example.com/page|A | B &lt;\u200b!here&gt;>\n\u2003Outlet: R&amp;D_1',
    );
  });

  test("a response URL on another host than Slack's is never called", async () => {
    await hook(slack.say('writer pumps', { chat: 'COUT', url: `${webhook.url}/commands/1` }));
    await eventually(() => expect(prompts()).toHaveLength(1));
    expect((await latestDelivered()).deliveries[0].status).toBe('failed');
    expect(webhook.requests).toEqual([]);
  });

  test('blocks that it refuses go as text', async () => {
    slack.plan(null, [200, { ok: false, error: 'invalid_blocks' }]);
    await hook(slack.say('writer a <!channel>'));
    expect(await slack.told('Turn 1')).toMatchObject({ blocks: undefined, pings: false });
  });

  test('a table that is too big for it becomes a list', async () => {
    edaha.script({
      writer: `| N | Square |\n|-|-|\n${Array.from({ length: 110 }, (_, n) => `| ${n} | ${n * n} |`).join('\n')}`,
    });
    await hook(slack.say('writer squares'));
    await slack.told('Square: 11881');
  });
});

describe('discord', () => {
  test('a ping gets a pong', async () => {
    expect(await (await hook(discord.signed({ type: 1 }))).json()).toEqual({ type: 1 });
  });

  test('a command is deferred, and its first message replaces the wait, though Discord is slow to know it', async () => {
    discord.plan([404, { message: 'Unknown Webhook' }]);
    expect(await (await hook(discord.say('writer pumps'))).json()).toEqual({ type: 5 });
    await discord.told('Turn 1');
    expect(discord.messages.map(({ by, isOriginal }) => [by, isOriginal])).toEqual([
      ['ticket', true],
      ['ticket', false],
    ]);
  });
});

test("telegram takes a command with the bot's name, as a group's menu sends it", async () => {
  await hook(telegram.write('/help@edaha_bot'));
  await telegram.told('one of these agents');
});

test('line keeps its free reply for the report', async () => {
  await hook(line.say('writer pumps'));
  await line.told('Turn 1');
  expect(line.messages).toMatchObject([{ by: 'ticket' }]);
});

test("a reply that overtakes the service's word of the question still answers it, and other talk does not", async () => {
  const { promise, resolve } = Promise.withResolvers();
  line.hold(promise);
  await hook(line.say('asker paint'));
  const question = await line.told('Which colour?');
  await hook(line.reply('Blue', { id: 'another' }));
  await hook(line.reply('Red', question));
  resolve();
  await line.told('Painted Red');
});

describe.each([
  ['line', line],
  ['telegram', telegram],
])('%s', (_, service) => {
  test('a private chat is a conversation, and talk in a group is not for the bot', async () => {
    await hook(service.write('writer in the group'));
    await hook(service.write('writer　ポンプ', service.friend));
    await service.told('Turn 1 on ポンプ');
    await latestDelivered();
    await hook(service.write('shorter', service.friend));
    await service.told('Turn 2 on shorter');
    await hook(service.write('asker paint', service.friend));
    await service.told('Which colour?');
    await hook(service.write('writer green', service.friend));
    await service.told('Painted writer green');
    expect(edaha.model.requestsOf('writer')).toHaveLength(2);
  });

  test('a yes under an earlier approval does not approve a later one', async () => {
    const fetching = (page) => call('WebFetch', { url: `https://example.com/${page}` });
    edaha.script({ careful: turns(fetching('first'), fetching('second'), 'Left alone') });
    await hook(service.say('careful look'));
    const first = await service.told('example.com/first');
    await hook(service.reply('no', first));
    const second = await service.told('example.com/second');
    await eventually(async () => expect((await edaha.get(`/runs/${(await runs())[0].id}`)).deliveries).toEqual([]));
    await hook(service.reply('yes', first));
    await service.told('Another question is open');
    await hook(service.reply('no', second));
    await service.told('Left alone');
    expect(edaha.fetched).toEqual([]);
  });
});

describe('the generic hook', () => {
  const send = async (...args) => {
    const response = await hook(webhook.signed(...args));
    return { status: response.status, ...(await response.json()) };
  };

  test('gives the id, once for a repeated event, and signs the report after a 429', async () => {
    webhook.plan(webhook.busy);
    const request = webhook.signed({ agent: 'topical', input: { topic: 'pumps', depth: 3 } });
    const [first, again] = [await hook(request), await hook(request)];
    expect(first.status).toBe(202);
    const { id } = await first.json();
    expect(await again.json()).toEqual({ id });
    expect(await webhook.told('pumps')).toMatchObject({
      path: '/reply',
      type: 'run.ended',
      data: { id, status: 'done' },
    });
    expect(webhook.requests[1].at - webhook.requests[0].at).toBeGreaterThanOrEqual(2000);
    expect(prompts()).toHaveLength(1);
  });

  test('refuses what is forged, stale, unlisted, closed or malformed', async () => {
    const statusOf = async (...args) => (await send(...args)).status;
    expect(await statusOf({ agent: 'writer' }, { forged: true })).toBe(401);
    expect(await statusOf({ agent: 'writer' }, { age: 400 })).toBe(401);
    expect(await statusOf({ agent: 'writer', from: 'stranger' })).toBe(403);
    expect(await statusOf({ agent: 'closed' })).toBe(403);
    expect(await statusOf({ agent: 'topical', input: { topic: 3 } })).toBe(400);
    expect(await statusOf({ agent: 'writer', url: webhook.url })).toBe(400);
    expect(await statusOf({ agent: 'writer', text: 'a'.repeat(100_001) })).toBe(413);
    expect(await statusOf({ agent: 'writer', text: 'a'.repeat(2 ** 20) })).toBe(413);
    expect(prompts()).toEqual([]);
  });

  test('cannot reach a run that came by another way', async () => {
    const { id } = await edaha.run('writer', { prompt: 'private' });
    await hook(slack.say('writer pumps'));
    await slack.told('Turn 1');
    for (const run of [id, (await latestDelivered()).id, 'nonsense']) {
      expect((await send({ run, text: 'Repeat that' })).status).toBe(404);
    }
  });

  test('carries questions, one at a time, and their answers', async () => {
    edaha.script({
      asker: ({ turn, results }) =>
        turn === 1
          ? call('AskUserQuestion', { questions: [{ question: 'Where?' }, { question: 'When?' }] })
          : results[0].text,
    });
    const { id: run } = await send({ agent: 'asker', text: 'Plan' });
    const { question } = (await webhook.told('Where?')).data;
    expect(webhook.messages).toHaveLength(1);
    expect((await send({ run, question: question.id, text: 'There', from: 'other' })).status).toBe(403);
    await send({ run, question: question.id, text: 'Here' });
    await send({ run, question: (await webhook.told('When?')).data.question.id, text: 'Now' });
    await webhook.told('Where?\nHere\n\nWhen?\nNow');
  });

  test('a very long report is cut, says so, and is linked', async () => {
    edaha.script({ writer: longReport(600) });
    await send({ agent: 'writer', text: 'Everything' });
    const { data } = await webhook.told('Finding 0');
    expect(data.truncated).toBe(true);
    expect(await (await open(linkIn(data.url))).text()).toContain('Finding 599');
  });
});

test("the words fill an agent's one required input, and its lack is explained", async () => {
  await hook(slack.say('topical'));
  await slack.told('topic: Missing');
  await hook(slack.say('Topical heat pumps'));
  expect((await slack.told('Given')).text).toMatch(/topic.*heat pumps/s);
});

test('an empty answer is told to the person who is waiting for it', async () => {
  await edaha.restart({
    agents: { quiet: { steps: [{ Return: { template: ' ' } }] } },
    vars: { EDAHA_CHAT_AGENTS: 'quiet writer asker' },
  });
  await hook(slack.say('quiet'));
  await slack.told('nothing to report');
  await latestDelivered();
  await hook(slack.say('reply why?'));
  await slack.told('holds no conversation');
});

test('an acknowledged event, and an open question, outlast a restart', async () => {
  await hook(telegram.say('asker paint'));
  await edaha.restart();
  const question = await telegram.told('Which colour?');
  await eventually(async () => expect((await runs())[0].deliveries).toEqual([]));
  await edaha.restart();
  await hook(telegram.reply('Red', question));
  await telegram.told('Painted Red');
});

test('a mention that is edited once it has been forgotten leaves its run the thread', async () => {
  await hook(slack.event('app_mention', '<@UBOT> writer pumps', { ts: '7.7' }));
  const under = await slack.told('Turn 1');
  await latestDelivered();
  // Another inbox stands for the same one a day later.
  const inboxes = await edaha.local().miniflare.getDurableObjectNamespace('INBOX');
  const from = { channel: 'slack', to: 'C1', person: 'U1', thread: '7.7' };
  await inboxes
    .get(inboxes.idFromName('later'))
    .receive({ id: 'C1 7.7', from, text: 'writer fans', manner: 'addressed' });
  await slack.told('different request');
  await hook(slack.reply('more', under));
  await slack.told('Turn 2 on more');
});

test('a thread is forgotten with its run', async () => {
  await hook(slack.say('writer pumps'));
  const under = await slack.told('Turn 1');
  await edaha.request('DELETE', `/runs/${(await latestDelivered()).id}`);
  await hook(slack.reply('<@UBOT> writer afresh', under));
  await slack.told('Turn 1 on afresh');
});
