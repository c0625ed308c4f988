import { verifyKey } from 'discord-interactions';
import * as z from 'zod';
import type { Span } from '../blocks.ts';
import { type Channel, liveTicket } from '../channel.ts';
import { DISCORD_API, DISCORD_CLIENT } from '../discord-command.ts';
import { markdownCode, markdownSpan } from '../markup.ts';
import { type Manners, type Message, messagesOf } from '../messages.ts';
import { post, required, unlessRefused } from '../request.ts';
import { checked, forged, jsonOf, mustBeFresh } from '../verify.ts';

const PING = 1;
const RESPONSE = { pong: 1, message: 4, deferred: 5 };
const FLAGS = { noEmbeds: 4, ephemeral: 64 };
/** A token has no limit of uses. */
const UNUSED = Number.MAX_SAFE_INTEGER;
const NO_MENTIONS = { parse: [] };

const Id = z.string().regex(/^\d+$/);
const User = z.object({ id: Id });

const Interaction = z.object({
  id: Id,
  application_id: Id,
  token: z.string().regex(/^[\w-][\w.=-]{2,}$/),
  channel_id: Id,
  member: z.object({ user: User }).optional(),
  user: User.optional(),
  data: z.object({
    options: z.array(z.object({ value: z.string() })).default([]),
    custom_id: z.string().optional(),
  }),
});

/** Discord takes no escapes in a link's words, and no address or emoji. Such words go before their link. */
function span({ text, style, href }: Span): string {
  if (!href || href === text || !/\\|:\/\/|\p{Extended_Pictographic}/u.test(markdownSpan({ text }))) {
    return markdownSpan({ text, style, href });
  }
  return `${markdownSpan({ text, style })} ${markdownSpan({ text: href, href })}`;
}

const MANNERS: Manners = {
  longest: 2000,
  mostMessages: 5,
  howToAnswer: 'send /edaha reply and your answer',
  span,
  code: markdownCode,
};

function bodyOf({ text, buttons }: Message) {
  const row = buttons.map(({ label, value }) => ({ type: 2, style: 2, label, custom_id: value }));
  const components = row.length ? [{ type: 1, components: row }] : [];
  return { content: text, components, allowed_mentions: NO_MENTIONS, flags: FLAGS.noEmbeds };
}

export default {
  secret: 'DISCORD_PUBLIC_KEY',
  allow: 'DISCORD_ALLOW',

  async receive({ headers, body }, key) {
    const timestamp = headers.get('x-signature-timestamp') ?? '';
    if (!(await verifyKey(body, headers.get('x-signature-ed25519') ?? '', timestamp, key))) throw forged();
    mustBeFresh(timestamp);
    const payload = jsonOf(body);
    if (checked(z.object({ type: z.number() }), payload).type === PING) {
      return { said: [], acknowledge: () => Response.json({ type: RESPONSE.pong }) };
    }
    const { id, application_id, token, channel_id, member, user, data } = checked(Interaction, payload);
    const ticket = { secret: `${application_id}/${token}`, until: Date.now() + 14 * 60_000, uses: UNUSED };
    const from = { channel: 'discord', to: channel_id, person: checked(User, member?.user ?? user).id, ticket };
    const text = data.options[0]?.value.trim() ?? '';
    return {
      said: [{ id, from, text, choice: data.custom_id, manner: 'addressed', awaitsReceipt: true }],
      acknowledge: ({ refusal: content }) =>
        Response.json(
          content
            ? { type: RESPONSE.message, data: { content, flags: FLAGS.ephemeral, allowed_mentions: NO_MENTIONS } }
            : { type: RESPONSE.deferred },
        ),
    };
  },

  compose: (letter) => messagesOf(letter, MANNERS),

  /** The first message takes the place of "thinking…", and the rest follow it while the token lasts. */
  async send({ id, part, address }, env) {
    const api = env.DISCORD_API_URL || DISCORD_API;
    const body = bodyOf(part as Message);
    const ticket = liveTicket(address);
    if (ticket) {
      const isFirst = ticket.uses === UNUSED;
      const url = `${api}/webhooks/${ticket.secret}${isFirst ? '/messages/@original' : ''}`;
      const attempt = () =>
        unlessRefused(post('Discord', url, body, { method: isFirst ? 'PATCH' : 'POST', headers: DISCORD_CLIENT }));
      let reply = await attempt();
      // The first can reach Discord before the acknowledgement has, and is then unknown to it.
      if (!reply && isFirst) reply = await scheduler.wait(1000).then(attempt);
      if (reply) return { address: { ticket: { ...ticket, uses: ticket.uses - 1 } } };
    }
    const headers = { ...DISCORD_CLIENT, authorization: `Bot ${required(env, 'DISCORD_BOT_TOKEN')}` };
    const url = `${api}/channels/${encodeURIComponent(address.to)}/messages`;
    await post('Discord', url, { ...body, nonce: id, enforce_nonce: true }, { headers });
    return { address: { ticket: null } };
  },
} satisfies Channel;
