import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';
import { LONGEST_ANSWER } from '../run/sizes.ts';
import type { Incoming } from './channel.ts';
import { channelNamed } from './channels/index.ts';
import { inboxOf } from './inbox.ts';
import { listIn } from './settings.ts';

function refusalOf({ from }: Incoming, setting: string): string {
  const ids = from.channel === 'webhook' || from.to === from.person ? from.person : `${from.person} or ${from.to}`;
  return `You are not listed. To admit you, the owner adds ${ids} to ${setting}.`;
}

/** Answers a request to a channel's hook. */
export async function receive(env: Env, name: string, request: Request): Promise<Response> {
  const channel = await channelNamed(name);
  const body = Buffer.from(await request.arrayBuffer());
  const secret = (env[channel.secret] as string | undefined)?.trim();
  if (!secret) throw new Fault(`This hook is off until ${channel.secret} is set.`, 'unauthorized');
  if (env.EDAHA_REHEARSAL) throw new Fault('A rehearsal takes nothing from chat.', 'forbidden');
  const received = await channel.receive({ headers: request.headers, body }, secret, env);

  const listed = listIn(env[channel.allow]);
  const { protocol, origin } = new URL(request.url);
  let refusal: string | undefined;
  for (const said of received.said) {
    if (said.text.length > LONGEST_ANSWER)
      throw new Fault(`The text is over ${LONGEST_ANSWER} characters.`, 'too_large');
    if (listed.includes(said.from.person) || listed.includes(said.from.to)) {
      await inboxOf(env).receive(said, protocol === 'https:' ? origin : undefined);
    } else if (said.manner !== 'overheard') {
      refusal = refusalOf(said, channel.allow);
      console.warn(`Refused on ${name}: ${refusal}`);
    }
  }
  if (refusal || !channel.answersInline) return received.acknowledge({ refusal });

  const outcome = await inboxOf(env).outcomeOf(received.said[0]!);
  if (!outcome) throw new Fault('It is stored, and not yet done. Send it again to learn its outcome.', 'unavailable');
  if (outcome.fault) throw new Fault(outcome.fault.message, outcome.fault.code);
  return received.acknowledge({ run: outcome.run });
}
