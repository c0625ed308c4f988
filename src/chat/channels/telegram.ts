import * as z from 'zod';
import type { Span } from '../blocks.ts';
import type { Channel, Incoming, Received } from '../channel.ts';
import { escapeAngles, unmentioned } from '../markup.ts';
import { type Manners, type Message, messagesOf } from '../messages.ts';
import { post, required } from '../request.ts';
import { isRecent, jsonOf, mustMatch } from '../verify.ts';

const Person = z.object({ id: z.number(), is_bot: z.literal(false).optional() });

const Place = z.object({
  message_id: z.number(),
  chat: z.object({ id: z.number(), type: z.string() }),
  is_topic_message: z.boolean().optional(),
  message_thread_id: z.number().optional(),
});

const Written = z.object({
  update_id: z.number(),
  message: Place.extend({
    from: Person,
    date: z.number(),
    text: z.string(),
    reply_to_message: z.object({ message_id: z.number() }).optional(),
  }),
});

const Pressed = z.object({
  callback_query: z.object({ id: z.string(), from: Person, data: z.string(), message: Place }),
});

const Reply = z.object({ result: z.object({ message_id: z.number() }) });

const TAGS = { bold: 'b', italic: 'i', strike: 's', code: 'code' };

function span({ text, style, href }: Span): string {
  const words = escapeAngles(style === 'code' && !href ? text : unmentioned(text));
  const tag = style && !(style === 'code' && href) && TAGS[style];
  const styled = tag ? `<${tag}>${words}</${tag}>` : words;
  return href ? `<a href="${escapeAngles(href)}">${styled}</a>` : styled;
}

const MANNERS: Manners = {
  longest: 4096,
  mostMessages: 4,
  howToAnswer: 'reply to this message',
  span,
  code: (text) => `<pre>${escapeAngles(text)}</pre>`,
};

const addressOf = (place: z.infer<typeof Place>, person: z.infer<typeof Person>): Incoming['from'] => ({
  channel: 'telegram',
  to: String(place.chat.id),
  person: String(person.id),
  thread: String(place.message_id),
  topic: place.is_topic_message ? place.message_thread_id : undefined,
});

const NOTHING: Received = { said: [], acknowledge: () => Response.json({}) };

// A response may be one call of the Bot API.

function readPress({ callback_query: { id, from, data, message } }: z.infer<typeof Pressed>): Received {
  return {
    said: [{ id: `press ${id}`, from: addressOf(message, from), text: '', choice: data, manner: 'addressed' }],
    acknowledge: ({ refusal }) =>
      Response.json({ method: 'answerCallbackQuery', callback_query_id: id, text: refusal }),
  };
}

function readMessage({ update_id, message }: z.infer<typeof Written>): Received {
  const text = message.text.replace(/^\/(edaha|start|help)(@\w+)?(\s+|$)/i, '');
  const manner = text !== message.text ? 'addressed' : message.chat.type === 'private' ? 'private' : 'overheard';
  const under = message.reply_to_message?.message_id.toString();
  if (!isRecent(message.date * 1000) || (manner === 'overheard' && !under)) return NOTHING;
  return {
    said: [{ id: String(update_id), from: addressOf(message, message.from), text: text.trim(), manner, under }],
    acknowledge: ({ refusal }) =>
      Response.json(refusal ? { method: 'sendMessage', chat_id: message.chat.id, text: refusal } : {}),
  };
}

export default {
  secret: 'TELEGRAM_WEBHOOK_SECRET',
  allow: 'TELEGRAM_ALLOW',

  async receive({ headers, body }, secret) {
    await mustMatch(headers.get('x-telegram-bot-api-secret-token'), secret);
    const update = jsonOf(body);
    const pressed = Pressed.safeParse(update).data;
    const written = Written.safeParse(update).data;
    return pressed ? readPress(pressed) : written ? readMessage(written) : NOTHING;
  },

  compose: (letter) => messagesOf(letter, MANNERS),

  async send({ part, address: { to, thread, topic } }, env) {
    const { text, buttons } = part as Message;
    const keys = buttons.map(({ label, value }) => ({ text: label, callback_data: value }));
    const bot = `${env.TELEGRAM_API_URL || 'https://api.telegram.org'}/bot${required(env, 'TELEGRAM_BOT_TOKEN')}`;
    const reply = await post('Telegram', `${bot}/sendMessage`, {
      chat_id: to,
      message_thread_id: topic,
      text,
      parse_mode: 'HTML',
      link_preview_options: { is_disabled: true },
      reply_parameters: thread ? { message_id: Number(thread), allow_sending_without_reply: true } : undefined,
      reply_markup: keys.length ? { inline_keyboard: [keys] } : undefined,
    });
    const sent = Reply.safeParse(reply).data;
    return { threads: sent ? [String(sent.result.message_id)] : [] };
  },
} satisfies Channel;
