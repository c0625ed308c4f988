import { Fault } from '../../errors.ts';
import type { Channel } from '../channel.ts';

/** Each is loaded on first use, so that none slows the Worker's start. */
const CHANNELS = new Map<string, () => Promise<{ default: Channel }>>([
  ['slack', () => import('./slack.ts')],
  ['discord', () => import('./discord.ts')],
  ['line', () => import('./line.ts')],
  ['telegram', () => import('./telegram.ts')],
  ['webhook', () => import('./webhook.ts')],
]);

export async function channelNamed(name: string): Promise<Channel> {
  const load = CHANNELS.get(name);
  if (!load) throw new Fault(`There is no channel "${name}".`, 'not_found');
  return (await load()).default;
}
