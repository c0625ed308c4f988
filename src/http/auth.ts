// Who may call the API: whoever has the token, and a page that signed in with it.
import type { Context } from 'hono';
import { deleteCookie, getSignedCookie, setSignedCookie } from 'hono/cookie';
import { createMiddleware } from 'hono/factory';
import { timingSafeEqual } from 'hono/utils/buffer';
import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';

type Call = Context<{ Bindings: Env }>;

const SESSION_SECONDS = 30 * 24 * 3600;

export function tokenOf({ EDAHA_TOKEN }: Env): string {
  if (!EDAHA_TOKEN)
    throw new Fault('EDAHA_TOKEN is not set on the server, so every request is refused.', 'unauthorized');
  return EDAHA_TOKEN;
}

const bearerOf = (c: Call) => /^Bearer +(.+)$/i.exec(c.req.header('authorization') ?? '')?.[1] ?? '';

export const bearsToken = (c: Call) => timingSafeEqual(bearerOf(c), tokenOf(c.env));

/** SameSite is not enough: another port of localhost, or another Worker of the account, is the same site. */
export function mustBeOwnPage(c: Call): void {
  if (c.req.header('sec-fetch-site') === 'same-origin' || c.req.header('origin') === new URL(c.req.url).origin) return;
  throw new Fault("Only this server's own page may do that. Other callers send the token.", 'forbidden');
}

/** Ports share their cookies, so each has its own name. */
function cookieOf(c: Call) {
  const { protocol, port } = new URL(c.req.url);
  const secure = protocol === 'https:';
  const name = `${secure ? '__Host-' : ''}edaha${port && `-${port}`}`;
  return { name, options: { path: '/', httpOnly: true, sameSite: 'Strict', secure } as const };
}

const secretOf = (c: Call, key: string) => `${key} ${tokenOf(c.env)}`;

/**
 * A browser hands its cookies to every port of a host. So the cookie holds only with the key that this returns, which
 * the page keeps where no other origin can read it, and sends in the token's place.
 */
export async function openSession(c: Call): Promise<string> {
  const key = crypto.randomUUID();
  const { name, options } = cookieOf(c);
  const expiresAt = String(Date.now() + SESSION_SECONDS * 1000);
  await setSignedCookie(c, name, expiresAt, secretOf(c, key), { ...options, maxAge: SESSION_SECONDS });
  return key;
}

export function closeSession(c: Call): void {
  const { name, options } = cookieOf(c);
  deleteCookie(c, name, options);
}

const hasSession = async (c: Call) =>
  Number(await getSignedCookie(c, secretOf(c, bearerOf(c)), cookieOf(c).name)) > Date.now();

export const authenticate = createMiddleware<{ Bindings: Env }>(async (c, next) => {
  if (await bearsToken(c)) return next();
  if (!(await hasSession(c))) {
    c.header('www-authenticate', 'Bearer');
    throw new Fault('Send the token as "Authorization: Bearer TOKEN".', 'unauthorized');
  }
  if (c.req.method !== 'GET') mustBeOwnPage(c);
  await next();
  // Or reports would stay in the browser's cache after signing out.
  c.header('cache-control', 'no-store');
});
