import type { Client } from '../client/index.ts';
import type { Delivery, RunView } from '../tree/views.ts';
import { pause } from '../waiting.ts';

const PATIENCE_MS = 10_000;
const LOOK_EVERY_MS = 100;

/** Waits a little for each delivery's first try. The server sees to the rest. */
export async function afterFirstTries(client: Client, run: RunView): Promise<RunView> {
  const deadline = Date.now() + PATIENCE_MS;
  let { deliveries } = run;
  while (Date.now() < deadline && deliveries.some(({ status, error }) => status === 'pending' && !error)) {
    await pause(LOOK_EVERY_MS);
    ({ deliveries } = await client.run(run.id, { nodes: false }));
  }
  return { ...run, deliveries };
}

export function describeDelivery({ channel, to, kind, status, error }: Delivery): string {
  const state = { sent: 'was sent', pending: 'is still being sent', failed: 'could not be sent' }[status];
  return `The ${kind} ${state} to ${channel} ${to}${error ? `. ${error}` : '.'}`;
}

export function whyUndelivered({ rehearsal, status, agent }: RunView): string {
  if (rehearsal || status === 'cancelled')
    return `Nothing was delivered, as the run was ${rehearsal ? 'a rehearsal' : status}.`;
  return `Nothing was delivered: the answer was empty, or ${agent} has no \`deliver\` list.`;
}
