import { createHmac } from 'node:crypto';
import { validateSignature } from '@line/bot-sdk';
import { must, nextId, startService } from './service.js';

const SECRET = 'line-channel-secret';
const TOKEN = 'line-access-token';
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

export async function startLine() {
  const tickets = new Map();
  const retryKeys = new Set();
  const service = await startService(({ path, headers, body }, keep) => {
    if (headers.authorization !== `Bearer ${TOKEN}`) return [401, { message: 'Authentication failed' }];
    const isReply = path === '/v2/bot/message/reply';
    must(isReply || path === '/v2/bot/message/push', `no route ${path}`);
    must(body.messages.length >= 1 && body.messages.length <= 5, 'one to five messages a request');
    const chat = isReply ? tickets.get(body.replyToken) : body.to;
    if (isReply && !tickets.delete(body.replyToken)) return [400, { message: 'Invalid reply token' }];
    if (!isReply) {
      const key = headers['x-line-retry-key'];
      must(UUID.test(key), 'a retry key is a UUID');
      if (retryKeys.has(key)) return [409, { message: 'The retry key is already accepted' }];
      retryKeys.add(key);
    }
    const sentMessages = body.messages.map(({ type, text, quickReply }) => {
      must(text.length >= 1 && text.length <= 5000, 'text is 1 to 5,000 characters');
      const buttons = (quickReply?.items ?? []).map(({ action }) => ({ label: action.label, value: action.data }));
      must(
        buttons.every(({ label }) => label.length <= 20),
        'a label is at most 20 characters',
      );
      const id = String(nextId());
      keep({ text, buttons, id, chat, by: isReply ? 'ticket' : 'bot', pings: type !== 'text' });
      return { id };
    });
    return [200, { sentMessages }];
  });

  function event(fields, { chat = 'Cgroup', person = 'Uone', age = 0, forged = false } = {}) {
    const id = nextId();
    tickets.set(`ticket-${id}`, chat);
    const source =
      chat === person ? { type: 'user', userId: person } : { type: 'group', groupId: chat, userId: person };
    const about = { webhookEventId: `E${id}`, timestamp: Date.now() - age * 1000, replyToken: `ticket-${id}`, source };
    const body = JSON.stringify({ destination: 'Ubot', events: [{ ...about, ...fields }] });
    const signature = createHmac('sha256', forged ? 'another' : SECRET)
      .update(body)
      .digest('base64');
    must(validateSignature(body, SECRET, signature) !== forged, "LINE's SDK agrees with the signature");
    return { path: '/hooks/line', body, headers: { 'x-line-signature': signature } };
  }
  const write = (text, options, more) => event({ type: 'message', message: { type: 'text', text, ...more } }, options);

  return {
    ...service,
    vars: {
      LINE_CHANNEL_SECRET: SECRET,
      LINE_CHANNEL_ACCESS_TOKEN: TOKEN,
      LINE_ALLOW: 'Cgroup,Ufriend',
      LINE_API_URL: service.url,
    },
    chat: 'Cgroup',
    colleague: { person: 'Utwo' },
    stranger: { chat: 'Unine', person: 'Unine' },
    friend: { chat: 'Ufriend', person: 'Ufriend' },
    deadlineMs: 2000,
    busy: [429, { message: 'Too many requests' }, { 'retry-after': '2' }],
    expireTickets: () => tickets.clear(),
    write,
    say: (text, options) =>
      write(`@bot ${text}`, options, { mention: { mentionees: [{ index: 0, length: 4, isSelf: true }] } }),
    reply: (text, under, options) => write(text, options, { quotedMessageId: under.id }),
    press: ({ value }, options) => event({ type: 'postback', postback: { data: value } }, options),
  };
}
