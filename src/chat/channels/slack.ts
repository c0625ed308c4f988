import { decodeXML } from 'entities';
import * as z from 'zod';
import type { Env } from '../../env.ts';
import { textOf } from '../../json.ts';
import { type Address, type Channel, type Incoming, liveTicket, type Received, type Sent } from '../channel.ts';
import { type Message, messagesOf } from '../messages.ts';
import { post, Refusal, required, unlessRefused } from '../request.ts';
import { inMarkdown, inMrkdwn, MANNERS } from '../slack-messages.ts';
import { checked, hmacOf, jsonOf, mustBeFresh, mustMatch } from '../verify.ts';

const Id = z.string().regex(/^\w+$/);

const Command = z.object({
  channel_id: Id,
  user_id: Id,
  trigger_id: z.string(),
  text: z.string().default(''),
  response_url: z.string().optional(),
});

const Press = z.object({
  user: z.object({ id: Id }),
  channel: z.object({ id: Id }),
  trigger_id: z.string(),
  response_url: z.string().optional(),
  actions: z.tuple([z.object({ value: z.string() })]),
});

const Said = z.object({
  authorizations: z.array(z.object({ user_id: z.string() })).default([]),
  event: z.object({
    type: z.enum(['app_mention', 'message']),
    // Edits, joins and what bots say, this one included, are not requests.
    subtype: z.enum(['thread_broadcast', 'file_share']).optional(),
    bot_id: z.null().optional(),
    channel: Id,
    channel_type: z.string().optional(),
    user: Id,
    text: z.string(),
    ts: z.string(),
    thread_ts: z.string().optional(),
  }),
});

const PASSING_ERRORS = /^(ratelimited|rate_limited|internal_error|fatal_error|service_unavailable|request_timeout)$/;

/** What the person typed, without Slack's own markup. */
const typed = (text: string) => decodeXML(text.replace(/<((?:https?|mailto):[^|>]+)(?:\|[^>]*)?>/g, '$1')).trim();

function ticketFor(url: string | undefined, env: Env): Address['ticket'] {
  const isSlack = URL.parse(url ?? '')?.origin === new URL(env.SLACK_HOOKS_URL || 'https://hooks.slack.com').origin;
  return isSlack ? { secret: url!, until: Date.now() + 29 * 60_000, uses: 5 } : null;
}

const silently = (said: Incoming[]): Received => ({ said, acknowledge: () => new Response() });

function readEvent(payload: unknown): Received {
  const { challenge } = checked(z.object({ challenge: z.string().optional() }), payload);
  if (challenge) return { said: [], acknowledge: () => Response.json({ challenge }) };
  const { data } = Said.safeParse(payload);
  if (!data) return silently([]);
  const { type, channel, channel_type, user, text, ts, thread_ts } = data.event;
  const own = data.authorizations.map(({ user_id }) => `<@${user_id}>`).find((mention) => text.includes(mention));
  const isAddressed = type === 'app_mention' || own !== undefined || channel_type === 'im';
  const mayBeReply = thread_ts !== undefined && !text.includes('<@');
  if (!isAddressed && !mayBeReply) return silently([]);
  return silently([
    {
      // Not the event's id: one mention arrives both as a mention and as a message.
      id: `${channel} ${ts}`,
      from: { channel: 'slack', to: channel, person: user, thread: thread_ts ?? ts },
      text: typed(text.replace(own ?? /^\s*<@\w+>/, '')),
      manner: isAddressed ? 'addressed' : 'overheard',
      under: thread_ts,
    },
  ]);
}

function readForm(form: Record<string, string>, env: Env): Received {
  if (form.ssl_check) return silently([]);
  if (form.payload) {
    const { data } = Press.safeParse(jsonOf(form.payload));
    if (!data) return silently([]);
    const from = { channel: 'slack', to: data.channel.id, person: data.user.id };
    const said = { id: data.trigger_id, text: '', choice: data.actions[0].value, manner: 'addressed' as const };
    return silently([{ ...said, from: { ...from, ticket: ticketFor(data.response_url, env) } }]);
  }
  const { channel_id, user_id, trigger_id, text, response_url } = checked(Command, form);
  const from = { channel: 'slack', to: channel_id, person: user_id, ticket: ticketFor(response_url, env) };
  return {
    said: [{ id: trigger_id, from, text: typed(text), manner: 'addressed', awaitsReceipt: true }],
    acknowledge: ({ refusal }) =>
      Response.json(refusal ? { response_type: 'ephemeral', text: refusal } : { response_type: 'in_channel' }),
  };
}

async function postAsBot(message: Message, address: Address, env: Env): Promise<Sent> {
  const url = `${env.SLACK_API_URL || 'https://slack.com/api'}/chat.postMessage`;
  const headers = { authorization: `Bearer ${required(env, 'SLACK_BOT_TOKEN')}` };
  const send = (body: object) =>
    post('Slack', url, { ...body, channel: address.to, thread_ts: address.thread }, { headers });
  let reply = await send(inMarkdown(message, address));
  if (/^(invalid_blocks|msg_blocks_too_long)$/.test(textOf(reply.error ?? ''))) reply = await send(inMrkdwn(message));
  if (reply.ok !== true) {
    const error = textOf(reply.error ?? 'no reason given');
    throw new Refusal(`Slack refused it: ${error}`, { isFinal: !PASSING_ERRORS.test(error) });
  }
  const thread = address.thread ?? textOf(reply.ts ?? '');
  return { threads: [thread], address: { thread } };
}

export default {
  secret: 'SLACK_SIGNING_SECRET',
  allow: 'SLACK_ALLOW',

  async receive({ headers, body }, secret, env) {
    const timestamp = headers.get('x-slack-request-timestamp') ?? '';
    await mustMatch(headers.get('x-slack-signature'), `v0=${hmacOf(secret, `v0:${timestamp}:`, body).toString('hex')}`);
    mustBeFresh(timestamp);
    if (headers.get('content-type')?.includes('json')) return readEvent(jsonOf(body));
    return readForm(Object.fromEntries(new URLSearchParams(body.toString())), env);
  },

  compose: (letter) => messagesOf(letter, MANNERS),

  /** The bot goes first, as only its messages can have a thread. A response URL reaches chats that it is not in. */
  async send({ part, address }, env) {
    const ticket = liveTicket(address);
    const asBot = postAsBot(part as Message, address, env);
    const sent = await (ticket ? unlessRefused(asBot) : asBot);
    if (sent) return sent;
    const body = { ...inMrkdwn(part as Message), response_type: 'in_channel', replace_original: false };
    await post('Slack', ticket!.secret, body);
    return { address: { ticket: { ...ticket!, uses: ticket!.uses - 1 } } };
  },
} satisfies Channel;
