import { createHmac } from 'node:crypto';
import { verifySlackRequest } from '@slack/bolt';
import { must, nextId, seconds, startService } from './service.js';

const SECRET = 'slack-signing-secret';
const TOKEN = 'xoxb-bot-token';

function read({ text, blocks = [] }) {
  const markdown = blocks.flatMap((block) => (block.type === 'markdown' ? [block.text] : [])).join('\n');
  const tables = markdown.split('\n\n').filter((block) => block.startsWith('|'));
  must(markdown.length <= 12_000, 'Markdown is at most 12,000 characters');
  must(blocks.length - 1 + markdown.split('\n\n').length <= 50, 'a message has at most 50 blocks');
  must(tables.join('').length <= 10_000, 'tables have at most 10,000 characters');
  must(
    tables.every((table) => table.split('\n').length <= 101),
    'a table has at most 100 rows',
  );
  must(text && text.length <= 40_000, 'a message has 1 to 40,000 characters of text');
  must(
    blocks.every((block) => block.type !== 'section' || block.text.text.length <= 3000),
    'a section is at most 3,000 characters',
  );
  const buttons = blocks
    .flatMap((block) => block.elements ?? [])
    .map(({ text, value }) => ({ label: text.text, value }));
  return { text: markdown || text, buttons, pings: /<[!@#]|@(here|channel|everyone)/.test(markdown + text) };
}

/** The bot is in every channel but those whose id ends in OUT. */
export async function startSlack() {
  const uses = new Map();
  const service = await startService(({ path, headers, body }, keep) => {
    if (path.startsWith('/commands/')) {
      if (!(uses.get(path) > 0)) return [404, { error: uses.has(path) ? 'used_url' : 'expired_url' }];
      if (body.blocks?.some(({ type }) => type === 'markdown')) return [500, {}];
      uses.set(path, uses.get(path) - 1);
      keep({ ...read(body), chat: path.split('/')[2], by: 'ticket' });
      return [200, { ok: true }];
    }
    must(path === '/api/chat.postMessage', `no method ${path}`);
    if (headers.authorization !== `Bearer ${TOKEN}`) return [200, { ok: false, error: 'invalid_auth' }];
    if (body.channel.endsWith('OUT')) return [200, { ok: false, error: 'not_in_channel' }];
    const ts = `1700000000.00${nextId()}`;
    keep({ ...read(body), chat: body.channel, by: 'bot', thread: body.thread_ts ?? ts, blocks: body.blocks });
    return [200, { ok: true, ts }];
  });

  function signed(body, type, { age = 0, forged = false } = {}) {
    const timestamp = seconds(age);
    const digest = createHmac('sha256', forged ? 'another' : SECRET).update(`v0:${timestamp}:${body}`);
    const headers = { 'x-slack-request-timestamp': timestamp, 'x-slack-signature': `v0=${digest.digest('hex')}` };
    if (!age && !forged) {
      const known = { ...headers, 'x-slack-request-timestamp': Number(timestamp) };
      verifySlackRequest({ signingSecret: SECRET, body, headers: known });
    }
    return { path: '/hooks/slack', body, headers: { ...headers, 'content-type': type } };
  }
  const form = (fields, options) =>
    signed(new URLSearchParams(fields).toString(), 'application/x-www-form-urlencoded', options);
  const json = (payload, options) => signed(JSON.stringify(payload), 'application/json', options);

  function responseUrl(chat) {
    const path = `/commands/${chat}/ticket-${nextId()}`;
    uses.set(path, 5);
    return service.url + path;
  }

  function event(type, text, { chat = 'C1', person = 'U1', ts = `1.${nextId()}`, under, ...rest } = {}) {
    const said = { type, channel: chat, user: person, text, ts, thread_ts: under?.thread, ...rest };
    return json({
      type: 'event_callback',
      event_id: `Ev${nextId()}`,
      authorizations: [{ user_id: 'UBOT' }],
      event: said,
    });
  }

  const say = (text, { chat = 'C1', person = 'U1', url = responseUrl(chat), ...options } = {}) =>
    form(
      { command: '/edaha', text, channel_id: chat, user_id: person, trigger_id: nextId(), response_url: url },
      options,
    );

  return {
    ...service,
    vars: {
      SLACK_SIGNING_SECRET: SECRET,
      SLACK_BOT_TOKEN: TOKEN,
      SLACK_ALLOW: 'C1, COUT',
      SLACK_API_URL: `${service.url}/api`,
      SLACK_HOOKS_URL: service.url,
    },
    chat: 'C1',
    colleague: { person: 'U2' },
    stranger: { chat: 'C9', person: 'U9' },
    deadlineMs: 3000,
    busy: [429, { ok: false, error: 'ratelimited' }, { 'retry-after': '2' }],
    expireTickets: () => uses.clear(),
    json,
    event,
    say,
    reply: (text, under, options) => event('message', text, { ...options, under }),
    press: ({ value }, { chat = 'C1', person = 'U1' } = {}) =>
      form({
        payload: JSON.stringify({
          type: 'block_actions',
          user: { id: person },
          channel: { id: chat },
          trigger_id: String(nextId()),
          response_url: responseUrl(chat),
          actions: [{ value }],
        }),
      }),
  };
}
