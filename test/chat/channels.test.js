import { describe, expect, test } from 'vitest';
import { call, httpError, inOrder } from '../support/index.js';
import { eventually } from './mocks/service.js';
import { linkIn, longReport, useChat } from './setup.js';

const chat = await useChat();
const { edaha, hook, runs, delivered, open } = chat;

const latestRun = async () => (await runs())[0];
const prompts = () => edaha.model.requests.map(({ latest }) => latest);

/** Holds the model's answer until the test gives it. */
function heldAnswer() {
  const { promise, resolve } = Promise.withResolvers();
  edaha.script({ writer: () => promise });
  return resolve;
}

const NAMES = ['slack', 'discord', 'line', 'telegram'];

// All at once, as each takes two seconds.
test('each channel waits out a 429 for as long as it asks', async () => {
  async function waitOn(name) {
    const { plan, busy, say, told, requests } = chat[name];
    plan(busy);
    await hook(say('writer patiently'));
    await told('Turn 1 on patiently');
    expect(requests[1].at - requests[0].at, name).toBeGreaterThanOrEqual(2000);
  }
  await Promise.all(NAMES.map(waitOn));
});

describe.each(NAMES)('%s', (name) => {
  const service = chat[name];
  const { say, reply, press, told, colleague, messages } = service;

  /** Events are taken in order, so whatever came before this one has been dealt with. */
  async function settled() {
    await hook(say('writer marker'));
    await told('Turn 1 on marker');
  }

  test('a request is acknowledged before its run ends, and the report follows', async () => {
    const answer = heldAnswer();
    const { path, ...request } = say('writer heat pumps & <more>');
    const signal = AbortSignal.timeout(service.deadlineMs);
    expect((await fetch(edaha.local().url + path, { method: 'POST', ...request, signal })).status).toBe(200);
    await eventually(() => expect(prompts()).toEqual(['heat pumps & <more>']));
    answer('They work');
    expect((await told('They work')).chat).toBe(service.chat);

    const run = await delivered((await latestRun()).id);
    expect(run.origin).toEqual({ channel: name, to: service.chat, person: expect.any(String) });
    expect(run.deliveries).toMatchObject([{ channel: name, status: 'sent' }]);
    const shown = [
      run,
      await runs(),
      await edaha.get(`/runs/${run.id}/events`),
      await edaha.get(`/runs/${run.id}/nodes/root`),
    ];
    expect(JSON.stringify(shown)).not.toContain('ticket');
  });

  test('a forged, altered, unsigned or stale request starts nothing', async () => {
    expect((await hook(say('writer forged', { forged: true }))).status).toBe(401);
    expect((await hook({ ...say('writer unsigned'), headers: {} })).status).toBe(401);
    // Telegram sends a secret, and signs nothing.
    const signed = say('writer original');
    if (name !== 'telegram') {
      expect((await hook({ ...signed, body: signed.body.replace('original', 'altered') })).status).toBe(401);
    }
    await hook(say('writer stale', { age: ['slack', 'discord'].includes(name) ? 360 : 3700 }));
    await settled();
    expect(prompts()).toEqual(['marker']);
  });

  test('an event that is sent again is one run, and so is a follow-up', async () => {
    const request = say('writer once');
    await Promise.all([hook(request), hook(request)]);
    const report = await told('Turn 1 on once');
    const { id } = await delivered((await latestRun()).id);
    const followUp = reply('more', report);
    await hook(followUp);
    await told('Turn 2 on more');
    await delivered(id);
    await Promise.all([hook(request), hook(followUp)]);
    await settled();
    expect(prompts()).toEqual(['once', 'more', 'marker']);
    expect(messages.filter(({ text }) => text.includes('on once'))).toHaveLength(1);
  });

  test('an unlisted person, and an agent that is not open, start nothing', async () => {
    const response = await hook(say('writer unlisted', service.stranger));
    expect(response.status).toBe(200);
    if (name !== 'line') expect(await response.text()).toContain(`${name.toUpperCase()}_ALLOW`);
    await hook(say('closed secrets'));
    const { text } = await told('one of these agents');
    expect(text).toContain('writer');
    expect(text).not.toContain('closed');
    expect(prompts()).toEqual([]);
    expect(messages).toHaveLength(1);
  });

  test.runIf(service.expireTickets)('the report arrives after the reply token has expired', async () => {
    const answer = heldAnswer();
    await hook(say('writer slowly'));
    await (name === 'line' ? eventually(() => expect(prompts()).toHaveLength(1)) : told('Started writer'));
    service.expireTickets();
    answer('At last');
    expect(await told('At last')).toMatchObject({ by: 'bot', chat: service.chat });
  });

  test('a long report is split, and a very long one ends in a link to the whole', async () => {
    edaha.script({ writer: inOrder(longReport(20), longReport(600)) });
    await hook(say('writer long'));
    await told('Finding 19');
    expect(messages.flatMap(({ text }) => text.match(/Finding \d+/g) ?? [])).toEqual(
      longReport(20).match(/Finding \d+/g),
    );

    messages.length = 0;
    await hook(say('writer very long'));
    const { text } = await told('The report goes on');
    expect(messages.length).toBeLessThanOrEqual(6);
    expect(await (await open(linkIn(text))).text()).toContain('Finding 599');
  });

  test('a table reads well, and nothing in a report mentions anyone', async () => {
    const mentions = '@everyone @here <!channel> <@U2> @someone';
    const table = `| Title | Outlet |\n|---|---|\n| [Rates rise](https://example.com/a?b=1&c=2) | ${mentions} |`;
    edaha.script({ writer: `# ${mentions}\n\n${table}\n\n\`${mentions}\`` });
    await hook(say('writer https://example.com/a?b=1&c=2'));
    const { text, pings } = await told('Rates rise');
    expect(text).toContain(name === 'slack' ? '| Title | Outlet |' : 'Outlet: @');
    expect(text).toMatch(/https:\/\/example\.com\/a\?b=1&(amp;)?c=2/);
    // Telegram mentions nobody from inside code, which its mock does not tell apart.
    expect(name === 'telegram' ? /@\w/.test(text.replace(/<code>.*<\/code>/, '')) : pings).toBe(false);
  });

  test('a failure is posted', async () => {
    edaha.script({ writer: httpError(400, { message: 'No credit' }) });
    await hook(say('writer anything'));
    expect((await told('did not finish')).text).toContain('No credit');
  });

  test('a question is answered by the person who asked, and no other', async () => {
    await hook(say('asker paint it'));
    const question = await told('Which colour?');
    expect(question.buttons.map(({ label }) => label)).toEqual(['Red', 'Blue']);
    await hook(reply('1', question, colleague));
    await hook(press(question.buttons[0], colleague));
    await told('Only the person who asked');
    await hook(reply('2', question));
    await told('Painted Blue');
  });

  test('an approval shows the call, and takes a button or a plain yes or no', async () => {
    await hook(say('careful look'));
    const first = await told('needs your approval');
    expect(first.text).toContain('https://example.com/page');
    await hook(reply('maybe', first));
    await told('Answer yes or no.');
    await hook(reply('No', first));
    await told('The call was denied');

    messages.length = 0;
    await hook(say('careful look again'));
    const second = await told('needs your approval');
    await hook(press(first.buttons[0]));
    await told('no longer open');
    expect(edaha.fetched).toEqual([]);
    await hook(press(second.buttons[0]));
    await told('The call was made');
  });

  test('a child with handoff talks with the person until it ends', async () => {
    edaha.script({
      desk: call('Agent', { subagent_type: 'clerk', prompt: 'Help them' }),
      clerk: ({ turn, latest }) => (turn === 1 ? 'Which order?' : call('Return', { template: `Found ${latest}` })),
    });
    await hook(say('desk my parcel'));
    await hook(reply('A17', await told('Which order?')));
    await told('Found A17');
  });

  test('the person who asked can cancel', async () => {
    await hook(say('asker paint it'));
    await told('Which colour?');
    await hook(say('cancel'));
    await told('The run was cancelled');
  });
});
