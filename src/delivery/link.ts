// Signed addresses, each of which opens one report for a time.
import { hmacOf, mustMatch } from '../chat/verify.ts';
import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';

const LASTS_SECONDS = 7 * 24 * 3600;

export interface Shared {
  run: string;
  round: string;
  expires: string;
}

const signatureOf = (token: string, { run, round, expires }: Shared) =>
  hmacOf(token, JSON.stringify(['report', run, round, expires])).toString('hex', 0, 16);

/** Null when the Worker does not know its own address. */
export function linkTo(env: Env, run: string, round: number, site?: string): string | null {
  const base = (env.EDAHA_URL || site)?.trim().replace(/\/+$/, '');
  if (!base || !env.EDAHA_TOKEN) return null;
  const shared = { run, round: String(round), expires: String(Math.floor(Date.now() / 1000) + LASTS_SECONDS) };
  return `${base}/shared/${run}/${round}/${shared.expires}/${signatureOf(env.EDAHA_TOKEN, shared)}`;
}

export async function checkLink({ EDAHA_TOKEN: token }: Env, shared: Shared, signature: string): Promise<void> {
  if (!token) throw new Fault('EDAHA_TOKEN is not set on the server, so no link opens.', 'unauthorized');
  await mustMatch(signature, signatureOf(token, shared));
  if (Number(shared.expires) * 1000 < Date.now()) throw new Fault('This link has expired.', 'forbidden');
}
