// The web page's own files. They hold no data, so they need no token.
import type { Context } from 'hono';
import { Fault } from '../errors.ts';
import type { App } from './app.ts';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

const TYPES: Record<string, string> = {
  html: 'text/html',
  js: 'text/javascript',
  css: 'text/css',
  svg: 'image/svg+xml',
};

async function serve(c: Context, name: string, caching: string) {
  // Loaded on first use, so that a Worker that only runs agents never reads it.
  const text = (await import('#page')).default.get(name);
  if (text === undefined) throw new Fault(`The page has no file ${name}. Reload it.`, 'not_found');
  return c.body(text, 200, {
    'content-type': `${TYPES[name.split('.').at(-1)!]}; charset=utf-8`,
    'cache-control': caching,
    'content-security-policy': POLICY,
    'cross-origin-opener-policy': 'same-origin',
    'referrer-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
  });
}

export function pageRoutes(app: App): void {
  app.get('/', (c) => serve(c, 'index.html', 'no-cache'));
  // Each name holds a hash of its file.
  app.get('/assets/:name', (c) => serve(c, c.req.param('name'), 'public, max-age=31536000, immutable'));
}
