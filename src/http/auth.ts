import { createMiddleware } from 'hono/factory';
import { timingSafeEqual } from 'hono/utils/buffer';
import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';

export const authenticate = createMiddleware<{ Bindings: Env }>(async (c, next) => {
  const token = c.env.EDAHA_TOKEN;
  if (!token) throw new Fault('EDAHA_TOKEN is not set on the server, so every request is refused.', 'unauthorized');
  const given = /^Bearer +(.+)$/i.exec(c.req.header('authorization') ?? '')?.[1] ?? '';
  if (!(await timingSafeEqual(given, token))) {
    c.header('www-authenticate', 'Bearer');
    throw new Fault('Send the token as "Authorization: Bearer TOKEN".', 'unauthorized');
  }
  await next();
});
