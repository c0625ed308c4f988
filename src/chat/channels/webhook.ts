// Standard Webhooks, in and out.
import { Webhook } from 'standardwebhooks';
import { Fault, messageOf } from '../../errors.ts';
import { isLoopback } from '../../fetch/address.ts';
import type { JsonObject } from '../../json.ts';
import type { Channel, Letter } from '../channel.ts';
import { post, Refusal, required } from '../request.ts';
import { checked, jsonOf } from '../verify.ts';
import { WebhookRequest } from '../webhook-request.ts';

/** The setting that holds where answers go. A request cannot name an address. */
const REPLIES = 'WEBHOOK_REPLY';

function eventOf(letter: Letter): { type: string; data: object } | undefined {
  if (letter.kind === 'question') return { type: 'run.asked', data: { id: letter.run, question: letter.question } };
  if (letter.kind !== 'report') return undefined;
  const { id, agent, status, reason, round, usage } = letter.run;
  const { markdown: report, isCut: truncated, link: url } = letter;
  return { type: 'run.ended', data: { id, agent, status, reason, round, usage, report, truncated, url } };
}

function signerFor(name: string, secret: string): Webhook {
  try {
    return new Webhook(secret);
  } catch {
    throw new Refusal(`${name} must be whsec_ and then base64.`);
  }
}

export default {
  secret: 'WEBHOOK_SIGNING_SECRET',
  allow: 'WEBHOOK_ALLOW',
  answersInline: true,

  receive({ headers, body }, secret) {
    try {
      signerFor('WEBHOOK_SIGNING_SECRET', secret).verify(body, Object.fromEntries(headers), { jsonParse: false });
    } catch (error) {
      throw new Fault(messageOf(error), 'unauthorized');
    }
    const { from: person, text, input, ...named } = checked(WebhookRequest, jsonOf(body));
    const from = { channel: 'webhook', to: REPLIES, person };
    const id = headers.get('webhook-id')!;
    return {
      said: [{ id, from, text: text.trim(), manner: 'addressed', named: { ...named, input: input as JsonObject } }],
      acknowledge({ refusal, run }) {
        if (refusal) throw new Fault(refusal, 'forbidden');
        return Response.json({ id: run }, { status: 202 });
      },
    };
  },

  compose(letter) {
    const event = eventOf(letter);
    return event ? [JSON.stringify({ ...event, timestamp: new Date().toISOString() })] : [];
  },

  /** Each address has a secret of its own, so that no receiver can sign for another, or start a run. */
  async send({ id, part, address: { to } }, env) {
    const url = URL.parse(required(env, to));
    const isLocal = url?.protocol === 'http:' && isLoopback(url);
    if (url?.protocol !== 'https:' && !isLocal) throw new Refusal(`${to} must hold an https:// address.`);
    const now = new Date();
    const headers = {
      'webhook-id': `msg_${id}`,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': signerFor(`${to}_SECRET`, required(env, `${to}_SECRET`)).sign(
        `msg_${id}`,
        now,
        part as string,
      ),
    };
    await post(to, url!.href, part as string, { headers });
    return {};
  },
} satisfies Channel;
