import * as z from 'zod';
import { sha256 } from '../../hash.ts';
import type { JsonObject } from '../../json.ts';
import { type Channel, type Incoming, liveTicket } from '../channel.ts';
import { type Manners, type Message, messagesOf } from '../messages.ts';
import { post, Refusal, required, unlessRefused } from '../request.ts';
import { checked, hmacOf, isRecent, jsonOf, mustMatch } from '../verify.ts';

const MESSAGES_PER_REQUEST = 5;
const ALREADY_ACCEPTED = 409;

const Mention = z.object({ index: z.number(), length: z.number(), isSelf: z.boolean().optional() });

const Event = z.object({
  type: z.enum(['message', 'postback']),
  webhookEventId: z.string(),
  timestamp: z.number(),
  replyToken: z.string().optional(),
  source: z.object({ userId: z.string(), groupId: z.string().optional(), roomId: z.string().optional() }),
  postback: z.object({ data: z.string() }).optional(),
  message: z
    .object({
      type: z.literal('text'),
      text: z.string(),
      quotedMessageId: z.string().optional(),
      mention: z.object({ mentionees: z.array(Mention) }).optional(),
    })
    .optional(),
});

const Reply = z.object({ sentMessages: z.array(z.object({ id: z.coerce.string() })) });

/** A text message has no markup, and mentions nobody. */
const MANNERS: Manners = {
  longest: 5000,
  mostMessages: MESSAGES_PER_REQUEST,
  howToAnswer: 'reply to this message',
  span: ({ text, href }) => (href && href !== text ? `${text} ${href} ` : text),
  code: (text) => text,
};

function read(event: unknown): Incoming[] {
  const { data } = Event.safeParse(event);
  if (!data || !isRecent(data.timestamp)) return [];
  const { webhookEventId: id, replyToken, source, message, postback } = data;
  const { text = '', mention, quotedMessageId: under } = message ?? {};
  const own = mention?.mentionees.find(({ isSelf }) => isSelf);
  const words = (own ? text.slice(0, own.index) + text.slice(own.index + own.length) : text).trim();
  const request = words.replace(/^\/edaha(\s+|$)/i, '');
  const group = source.groupId ?? source.roomId;
  const manner = own || postback || request !== words ? 'addressed' : group ? 'overheard' : 'private';
  if (manner === 'overheard' && !under) return [];
  const ticket = replyToken ? { secret: replyToken, until: Date.now() + 55_000, uses: 1 } : null;
  const from = { channel: 'line', to: group ?? source.userId, person: source.userId, ticket };
  return [{ id, from, text: request, manner, under, choice: postback?.data }];
}

function messageOf({ text, buttons }: Message): JsonObject {
  const items = buttons.map(({ label, value: data }) => ({
    type: 'action',
    action: { type: 'postback', label, data, displayText: label },
  }));
  return { type: 'text', text, ...(items.length > 0 && { quickReply: { items } }) };
}

const uuidOf = (id: string) => sha256(id).replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');

const sentIn = (reply: JsonObject) => ({
  threads: Reply.safeParse(reply).data?.sentMessages.map(({ id }) => id),
  address: { ticket: null },
});

export default {
  secret: 'LINE_CHANNEL_SECRET',
  allow: 'LINE_ALLOW',

  async receive({ headers, body }, secret) {
    await mustMatch(headers.get('x-line-signature'), hmacOf(secret, body).toString('base64'));
    const { events } = checked(z.object({ events: z.array(z.unknown()) }), jsonOf(body));
    return { said: events.flatMap(read), acknowledge: () => Response.json({}) };
  },

  compose(letter) {
    // A reply is free and a push is counted, so the one reply is kept for the result.
    const messages = letter.kind === 'receipt' ? [] : messagesOf(letter, MANNERS).map(messageOf);
    const requests = Map.groupBy(messages, (_, at) => Math.floor(at / MESSAGES_PER_REQUEST));
    return [...requests.values()];
  },

  async send({ id, part: messages, address }, env) {
    const api = `${env.LINE_API_URL || 'https://api.line.me'}/v2/bot/message`;
    const headers = { authorization: `Bearer ${required(env, 'LINE_CHANNEL_ACCESS_TOKEN')}` };
    const replyToken = liveTicket(address)?.secret;
    const replied =
      replyToken && (await unlessRefused(post('LINE', `${api}/reply`, { replyToken, messages }, { headers })));
    if (replied) return sentIn(replied);
    try {
      const once = { ...headers, 'x-line-retry-key': uuidOf(id) };
      return sentIn(await post('LINE', `${api}/push`, { to: address.to, messages }, { headers: once }));
    } catch (error) {
      if (error instanceof Refusal && error.status === ALREADY_ACCEPTED) return sentIn({});
      throw error;
    }
  },
} satisfies Channel;
