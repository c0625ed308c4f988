import { outboxNamed } from '../delivery/outbox.ts';
import { postFor } from '../delivery/post.ts';
import type { Env } from '../env.ts';
import type { Agent } from '../library/definition.ts';
import { headOf } from '../values/preview.ts';

const LONGEST_NOTICE = 1000;

/** Tells those who expect the agent's report, as they would take silence for no news. */
export async function sendNotice(env: Env, agent: Agent, event: string, text: string): Promise<void> {
  const letter = { kind: 'notice', text: headOf(text, LONGEST_NOTICE) } as const;
  const sent = (postFor(env, agent, true)?.destinations ?? []).map((address) =>
    outboxNamed(env, `notice ${event} ${address.channel} ${address.to}`).answer({ address, event }, null, letter),
  );
  await Promise.all(sent);
}
