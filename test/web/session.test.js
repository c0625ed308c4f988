import { Hono } from 'hono';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { authenticate } from '../../src/http/auth.ts';
import { sessionRoutes } from '../../src/http/session.ts';
import { call, turns, useEdaha } from '../support/index.js';

const edaha = useEdaha({ agents: { leaf: { tools: [] }, lead: { tools: 'Agent' } }, script: { leaf: 'Hello' } });

const send = (method, path, headers, body) => fetch(edaha.local().url + path, { method, headers, body });
const statusOf = async (...call) => (await send(...call)).status;
const own = () => ({ origin: edaha.local().url });
const withToken = () => ({ authorization: `Bearer ${edaha.local().token}` });
const newTicket = async () => (await createClient(edaha.local()).signInLink()).split('#ticket=')[1];

async function sessionOf(response) {
  const { key } = await response.json();
  return { cookie: response.headers.get('set-cookie').split(';')[0], authorization: `Bearer ${key}` };
}
const signIn = async () => sessionOf(await send('POST', '/session', { ...own(), ...withToken() }));

test('the page and its files need no token, and may load nothing from elsewhere', async () => {
  const page = await send('GET', '/');
  expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'/);
  expect(page.headers.get('content-security-policy')).not.toMatch(/unsafe|\*|https?:|data:/);
  const files = [...(await page.text()).matchAll(/(?:src|href)="([^"]+)"/g)].map(([, path]) => path);
  expect(files).toHaveLength(3);
  for (const path of files) expect(await statusOf('GET', path)).toBe(200);
  expect(await statusOf('GET', '/assets/constructor')).toBe(404);
});

test('the cookie is HttpOnly and SameSite, named for its port, and does not hold the token', async () => {
  const cookie = (await send('POST', '/session', { ...own(), ...withToken() })).headers.get('set-cookie');
  expect(cookie).toMatch(new RegExp(`^edaha-${new URL(edaha.local().url).port}=.*HttpOnly.*SameSite=Strict`));
  expect(cookie).not.toContain(edaha.local().token);
});

test('on https the cookie is Secure, and for its host alone', async () => {
  // Handed to the local Worker under this name; nothing is looked up.
  const origin = 'https://edaha.test';
  const headers = { 'sec-fetch-site': 'same-origin', ...withToken() };
  const response = await edaha.local().miniflare.dispatchFetch(`${origin}/session`, { method: 'POST', headers });
  expect(response.headers.get('set-cookie')).toMatch(/^__Host-edaha=.*Secure/);
});

test('a session needs both its cookie and its own key', async () => {
  const [first, second] = [await signIn(), await signIn()];
  expect(await statusOf('GET', '/runs', first)).toBe(200);
  const lengthened = first.cookie.replace('=', '=9');
  for (const headers of [
    { cookie: first.cookie },
    { authorization: first.authorization },
    { ...first, cookie: second.cookie },
    { ...first, cookie: lengthened },
  ]) {
    expect(await statusOf('GET', '/runs', headers)).toBe(401);
  }
});

test('only its own origin may change anything, sign in or sign out', async () => {
  const session = await signIn();
  const body = JSON.stringify({ agent: 'leaf', prompt: 'Go' });
  for (const from of [{}, { origin: 'null' }, { origin: 'http://127.0.0.1:1', 'sec-fetch-site': 'same-site' }]) {
    expect(await statusOf('POST', '/runs', { ...session, ...from }, body)).toBe(403);
    expect(await statusOf('POST', '/session', { ...withToken(), ...from })).toBe(403);
    expect(await statusOf('DELETE', '/session', { ...session, ...from })).toBe(403);
  }
  const { id } = await (await send('POST', '/runs', { ...session, ...own() }, body)).json();
  expect((await edaha.wait(id)).report).toBe('Hello\n');
});

test('a wrong token or ticket gets no cookie', async () => {
  for (const headers of [{}, { authorization: 'Bearer wrong' }, { 'edaha-ticket': 'wrong' }]) {
    const response = await send('POST', '/session', { ...own(), ...headers });
    expect([response.status, response.headers.get('set-cookie')]).toEqual([401, null]);
  }
});

test('a ticket signs in once, and a session cannot get another', async () => {
  const headers = { ...own(), 'edaha-ticket': await newTicket() };
  const session = await sessionOf(await send('POST', '/session', headers));
  expect(await statusOf('GET', '/agents', session)).toBe(200);
  expect(await statusOf('POST', '/session', headers)).toBe(401);
  expect(await statusOf('POST', '/session/tickets', { ...session, ...own() })).toBe(401);
});

test('of many who bring one ticket at once, one signs in', async () => {
  const headers = { ...own(), 'edaha-ticket': await newTicket() };
  const statuses = await Promise.all(Array.from({ length: 8 }, () => statusOf('POST', '/session', headers)));
  expect(statuses.filter((status) => status === 200)).toHaveLength(1);
});

test('a ticket lasts an hour, and a session 30 days', async () => {
  // The routes run here, on the server's bucket, as workerd's clock cannot be set.
  const app = new Hono().onError((error, c) => c.text(error.code, 401));
  sessionRoutes(app);
  app.get('/runs', authenticate, (c) => c.text('Runs'));
  const env = { EDAHA_TOKEN: edaha.local().token, BUCKET: await edaha.local().miniflare.getR2Bucket('BUCKET') };
  const [session, early, late] = [await signIn(), await newTicket(), await newTicket()];
  const start = Date.now();
  onTestFinished(() => void vi.useRealTimers());
  async function statusAfter(minutes, method, path, headers) {
    vi.setSystemTime(start + minutes * 60_000);
    return (await app.request(edaha.local().url + path, { method, headers }, env)).status;
  }
  expect(await statusAfter(59, 'POST', '/session', { ...own(), 'edaha-ticket': early })).toBe(200);
  expect(await statusAfter(61, 'POST', '/session', { ...own(), 'edaha-ticket': late })).toBe(401);
  expect(await statusAfter(30 * 24 * 60 - 1, 'GET', '/runs', session)).toBe(200);
  expect(await statusAfter(30 * 24 * 60 + 1, 'GET', '/runs', session)).toBe(401);
});

test('a browser is told to keep nothing that a session reads', async () => {
  const { id } = await edaha.run('leaf', { prompt: 'Go', files: { 'a.txt': 'A' } });
  const session = await signIn();
  for (const part of ['report', 'files/a.txt', 'events']) {
    const response = await send('GET', `/runs/${id}/${part}`, session);
    expect([response.status, response.headers.get('cache-control')]).toEqual([200, 'no-store']);
  }
});

test('a stored result is given whole, short or long', async () => {
  const long = 'word '.repeat(20_000).trim();
  const calls = ['short', 'long'].map((prompt) => call('Agent', { subagent_type: 'leaf', prompt }));
  edaha.script({ lead: turns(calls, 'Done'), leaf: ({ prompt }) => (prompt.includes('long') ? long : 'Hello') });
  const { id } = await edaha.run('lead', { prompt: 'Go' });
  const client = createClient(edaha.local());
  const [turn] = (await client.node(id, 'root')).turns;
  expect(await Promise.all(turn.calls.map((made) => client.result(id, 'root', made.id)))).toEqual(['Hello', long]);
  await expect(client.result(id, 'root', 'none')).rejects.toMatchObject({ code: 'not_found' });
});

test('a new token ends every session and ticket', async () => {
  const [session, ticket] = [await signIn(), await newTicket()];
  await edaha.restart({ vars: { EDAHA_TOKEN: 'another' } });
  const cookie = session.cookie.replace(/-\d+=/, `-${new URL(edaha.local().url).port}=`);
  expect(await statusOf('GET', '/runs', { ...session, cookie })).toBe(401);
  expect(await statusOf('POST', '/session', { ...own(), 'edaha-ticket': ticket })).toBe(401);
});
