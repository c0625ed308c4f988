// Routes that sign the page in and out. Each has a guard of its own.
import { persist } from '../dispatch/persist.ts';
import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';
import { sha256 } from '../hash.ts';
import type { App } from './app.ts';
import { bearsToken, closeSession, mustBeOwnPage, openSession, tokenOf } from './auth.ts';

const TICKET_MS = 3600_000;

/** A new token voids the tickets of the old. */
const ticketKey = (env: Env, ticket: string) => `tickets/${sha256(`${ticket} ${tokenOf(env)}`)}`;

async function redeem(env: Env, ticket: string): Promise<void> {
  const key = ticketKey(env, ticket);
  const issued = await env.BUCKET.head(key);
  if (issued?.size === 0 && Date.now() - issued.uploaded.getTime() < TICKET_MS) {
    // Of two who bring it at once, only one writes on the blank ticket. R2 refuses a second write within a second.
    if (await persist(() => env.BUCKET.put(key, 'spent', { onlyIf: { etagMatches: issued.etag } }))) return;
  }
  throw new Fault('That link has been used or has expired. Sign in with the token.', 'unauthorized');
}

export function sessionRoutes(app: App): void {
  // A link carries a ticket, because a browser's history keeps every address that it opened.
  app.post('/session/tickets', async (c) => {
    if (!(await bearsToken(c))) throw new Fault('Only the token gets a ticket.', 'unauthorized');
    const ticket = crypto.randomUUID();
    await c.env.BUCKET.put(ticketKey(c.env, ticket), '');
    return c.json({ ticket });
  });

  app.post('/session', async (c) => {
    mustBeOwnPage(c);
    const ticket = c.req.header('edaha-ticket');
    if (ticket) await redeem(c.env, ticket);
    else if (!(await bearsToken(c))) throw new Fault('That is not the token of this server.', 'unauthorized');
    return c.json({ key: await openSession(c) });
  });

  app.delete('/session', (c) => {
    mustBeOwnPage(c);
    closeSession(c);
    return c.body(null, 204);
  });
}
