import { generateKeyPairSync, sign } from 'node:crypto';
import { must, nextId, seconds, startService } from './service.js';

const TOKEN = 'discord-bot-token';

function read({ content, components = [], allowed_mentions: allowed }) {
  must(content.length > 0 && content.length <= 2000, 'content is 1 to 2,000 characters');
  const buttons = components.flatMap((row) => row.components).map(({ label, custom_id: value }) => ({ label, value }));
  must(buttons.length <= 5 && buttons.every(({ value }) => value.length <= 100), 'five buttons, with short ids');
  return { text: content, buttons, pings: allowed?.parse?.length !== 0 };
}

export async function startDiscord() {
  const keys = generateKeyPairSync('ed25519');
  const tickets = new Map();
  const service = await startService(({ method, path, headers, body }, keep) => {
    must(/^DiscordBot \(.+, .+\)/.test(headers['user-agent']), 'a request names its client');
    const [, token, original] = /^\/webhooks\/77\/([^/]+)(\/messages\/@original)?$/.exec(path) ?? [];
    if (token) {
      must(method === (original ? 'PATCH' : 'POST'), 'the original is patched, and a follow-up posted');
      if (!tickets.has(token)) return [401, { message: 'Invalid Webhook Token', code: 50027 }];
      keep({ ...read(body), chat: tickets.get(token), by: 'ticket', isOriginal: Boolean(original) });
      return [200, { id: String(nextId()) }];
    }
    if (headers.authorization !== `Bot ${TOKEN}`) return [401, { message: '401: Unauthorized' }];
    if (path === '/applications/@me') return [200, { id: '77' }];
    if (/^\/applications\/77(\/guilds\/\d+)?\/commands$/.test(path)) {
      for (const { name, description } of [body, ...body.options]) {
        must(/^[a-z_-]{1,32}$/.test(name) && description.length <= 100, 'a short name and description');
      }
      return [201, { id: '5' }];
    }
    const [, chat] = /^\/channels\/(\d+)\/messages$/.exec(path) ?? [];
    must(chat, `no route ${path}`);
    must(body.nonce.length <= 25, 'a nonce is at most 25 characters');
    keep({ ...read(body), chat, by: 'bot' });
    return [200, { id: String(nextId()) }];
  });

  function signed(payload, { age = 0, forged = false } = {}) {
    const [body, timestamp] = [JSON.stringify(payload), seconds(age)];
    const { privateKey } = forged ? generateKeyPairSync('ed25519') : keys;
    const signature = sign(null, Buffer.from(timestamp + body), privateKey).toString('hex');
    const headers = { 'x-signature-timestamp': timestamp, 'x-signature-ed25519': signature };
    return { path: '/hooks/discord', body, headers };
  }

  function interaction(type, data, { chat = '100', person = '1', ...options } = {}) {
    const id = String(nextId());
    tickets.set(`ticket-${id}`, chat);
    const about = {
      id,
      application_id: '77',
      token: `ticket-${id}`,
      channel_id: chat,
      member: { user: { id: person } },
    };
    return signed({ type, ...about, data }, options);
  }
  const say = (value, options) =>
    interaction(2, { name: 'edaha', options: [{ name: 'text', type: 3, value }] }, options);

  return {
    ...service,
    vars: {
      DISCORD_PUBLIC_KEY: Buffer.from(keys.publicKey.export({ format: 'jwk' }).x, 'base64url').toString('hex'),
      DISCORD_BOT_TOKEN: TOKEN,
      DISCORD_ALLOW: '100',
      DISCORD_API_URL: service.url,
    },
    chat: '100',
    colleague: { person: '2' },
    stranger: { chat: '900', person: '9' },
    deadlineMs: 3000,
    busy: [429, { message: 'You are being rate limited.', retry_after: 2 }],
    expireTickets: () => tickets.clear(),
    signed,
    say,
    reply: (text, _under, options) => say(`reply ${text}`, options),
    press: ({ value }, options) => interaction(3, { custom_id: value, component_type: 2 }, options),
  };
}
