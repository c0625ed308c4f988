import { decodeXML } from 'entities';
import { must, nextId, seconds, startService } from './service.js';

const SECRET = 'telegram-webhook-secret';
const TOKEN = '123:telegram-bot-token';
const TAG = /<(\/?)(b|i|s|code|pre|a)(?: href="[^"<>]*")?>/g;

function visibleText(html) {
  const open = [];
  const bare = html.replace(TAG, (_, closes, name) => {
    if (closes) must(open.pop() === name, 'tags are balanced');
    else open.push(name);
    return '';
  });
  must(!open.length && !/[<>]|&(?!(amp|lt|gt|quot);)/.test(bare), 'the HTML can be parsed');
  return decodeXML(bare);
}

export async function startTelegram() {
  const service = await startService(({ path, body }, keep) => {
    if (path !== `/bot${TOKEN}/sendMessage`) return [404, { ok: false, description: 'Not Found' }];
    const text = visibleText(body.text);
    must(text.length >= 1 && text.length <= 4096, 'text is 1 to 4,096 characters');
    const keys = body.reply_markup?.inline_keyboard.flat() ?? [];
    must(
      keys.every((key) => Buffer.byteLength(key.callback_data) <= 64),
      'callback data is at most 64 bytes',
    );
    const buttons = keys.map((key) => ({ label: key.text, value: key.callback_data }));
    const id = nextId();
    keep({ text: body.text, buttons, id, chat: body.chat_id, by: 'bot', pings: /(?<!\w)@\w/.test(text) });
    return [200, { ok: true, result: { message_id: id } }];
  });

  const update = (fields, forged) => ({
    path: '/hooks/telegram',
    body: JSON.stringify({ update_id: nextId(), ...fields }),
    headers: { 'x-telegram-bot-api-secret-token': forged ? 'another' : SECRET },
  });
  const place = (chat) => ({ message_id: nextId(), chat: { id: chat, type: chat > 0 ? 'private' : 'supergroup' } });
  const write = (text, { chat = -100, person = 1, age = 0, forged } = {}, more) =>
    update({ message: { ...place(chat), from: { id: person }, date: Number(seconds(age)), text, ...more } }, forged);

  return {
    ...service,
    vars: {
      TELEGRAM_WEBHOOK_SECRET: SECRET,
      TELEGRAM_BOT_TOKEN: TOKEN,
      TELEGRAM_ALLOW: '-100 5',
      TELEGRAM_API_URL: service.url,
    },
    chat: '-100',
    colleague: { person: 2 },
    stranger: { chat: 9, person: 9 },
    friend: { chat: 5, person: 5 },
    deadlineMs: 3000,
    busy: [429, { ok: false, description: 'Too Many Requests', parameters: { retry_after: 2 } }],
    write,
    say: (text, options) => write(`/edaha@some_bot ${text}`, options),
    reply: (text, under, options) => write(text, options, { reply_to_message: { message_id: under.id } }),
    press: ({ value: data }, { chat = -100, person = 1 } = {}) =>
      update({ callback_query: { id: String(nextId()), from: { id: person }, data, message: place(chat) } }),
  };
}
