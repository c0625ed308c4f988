// What follows when a tool with side effects fails, and what its results keep or lose on the way.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import * as z from 'zod';
import { call, turns, useEdaha } from '../support/index.js';
import { startShop } from './mcp-server.js';

const ID = '1234567890123456789';
const JSON_TYPE = { 'content-type': 'application/json' };
const EVENTS_TYPE = { 'content-type': 'text/event-stream' };

const REPLIES = {
  drop: (response) => response.destroy(),
  hang: () => {},
  cut: (response) => response.writeHead(200, { 'content-length': 99 }).write('{"a":', () => response.destroy()),
  html: (response) => response.end('<p>Thanks</p>'),
  id: (response) => response.end(`{"id": ${ID}, "share": 0.1234567890123456789}`),
};
const bank = { requests: [] };
const server = createServer((request, response) => {
  const how = request.url.slice(1);
  // Any HTTP client sends a GET again when a connection that it had kept open drops.
  response.setHeader('connection', 'close');
  void text(request).then(() => {
    bank.requests.push(how);
    (REPLIES[how] ?? (() => response.writeHead(Number(how)).end('{}')))(response);
  });
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const shop = await startShop((mcp) => {
  const lines = z.array(z.object({ sku: z.int().nullable() }).meta({ id: 'Line' }));
  const id = z.number().max(2 ** 63);
  mcp.registerTool('cancel', { inputSchema: z.object({ id, label: z.string(), lines }) }, () => ({ content: [] }));
});
beforeEach(() => void ((bank.requests = []), Object.assign(shop, { messages: [], intercept: undefined })));
afterAll(() => (server.close().closeAllConnections(), shop.close()));

const TOOLS = `
import { defineTool, ToolRefusal } from 'edaha';
import * as z from 'zod';

const sdkFetch = fetch;
const ways = {
  async plain(url, init) {
    const response = await sdkFetch(url, { method: 'POST', body: '{}', ...init });
    if (!response.ok) throw new Error('The bank answered ' + response.status);
    return response.json();
  },
  impatient: (url) => ways.plain(url, { signal: AbortSignal.timeout(1000) }),
  byGet: (url) => ways.plain(url, { method: 'GET', body: null }).catch(() => Promise.reject(new Error('Sorry'))),
  wrapping: (url) => ways.plain(url).catch(() => Promise.reject(new Error('Sorry'))),
  buggy: async (url) => (await ways.plain(url)).refund.id,
  twoSteps: async (url) => (await ways.plain(url), Promise.reject(new Error('No receipt'))),
  checking: async (url) => (await fetch(url), Promise.reject(new Error('Too late to refund'))),
  declining: async (url) => (await ways.plain(url), Promise.reject(new ToolRefusal('Declined'))),
  limited: () => Promise.reject(new Error('timeout must be at most 60')),
  unplugged: () => Promise.reject(new Error('The lamp is disconnected')),
  strict: () => z.email().parse('nobody'),
  parsing: () => JSON.parse('<'),
  socket: () => Promise.reject(new Error('Network connection lost.')),
  driver: async (url) => (await fetch(url), Promise.reject(new Error('Sorry', { cause: { code: 'ECONNRESET' } }))),
};
const reader = (name, input, run) => defineTool({ name, description: name, readOnly: true, input: z.object(input), run });
export default [
  defineTool({
    name: 'Pay',
    description: 'Pays',
    approval: false,
    input: z.object({ way: z.string(), reply: z.string() }),
    run: ({ way, reply }, { env }) => ways[way](env.BANK + reply),
  }),
  reader('Find', {}, async (_, { env }) => ({ ...(await (await fetch(env.BANK + 'id')).clone().json()), big: ${ID}n, small: 7n })),
  reader('Sloppy', {}, () => JSON.parse('{"id": ${ID}}')),
  reader('Big', { ids: z.array(z.bigint()) }, ({ ids }) => ids.map((id) => typeof id + ' ' + id).join()),
  reader('Plain', { id: z.number() }, ({ id }) => 'Got ' + id),
  reader('Coerced', { id: z.coerce.number() }, ({ id }) => 'Got ' + id),
  reader('Setting', { names: z.array(z.string()) }, ({ names }, { env }) => names.map((name) => env[name]).join(' ')),
];`;

const HARMLESS = {
  PROJECT_KEY: 'PLATFORM',
  JIRA_KEY: 'PLAT-1234',
  MAX_TOKENS: '100000',
  TOKEN_LIMIT: '250000',
  SORT_KEY: 'created_at',
  KEYWORDS: 'tea,coffee',
  TOKEN_URL: 'https://example.com/oauth/token',
  SECRET_NAME: 'production',
  TOKENIZER: 'cl100k_base',
  TOKEN_NETWORK: 'ethereum',
  TOKEN_SYMBOL: 'Wrapped Ether',
  TOKEN_ISSUER: 'https://login.example.com',
  KEY_ACCOUNT: 'Acme Corp',
  SHOP_AUTH: 'disabled',
  PASSWORD_POLICY: 'strict',
  REGION: 'eu-central-1',
};
const SECRETS = {
  DB_PASSWORD: '123456',
  SMTP_PASS: 'letmein',
  SHOP_API_KEY: 'swordfish',
  SHOP_KEY: 'open-sesame',
  GITHUB_TOKEN_2: 'second-one',
  clientSecret: 'between-us',
  SPACE_KEY: 'a8Fk29Xq71LmZp04',
  TOKEN_PROD: 'marmalade',
  TOKEN_SECRET: 'gooseberry',
  TOKEN_GITHUB: 'third-one',
  PASSWORD_ALICE: 'rhubarb',
  MAIL_AUTH: 'ann:quince',
  API_TOKENS: 'first,other',
};

const edaha = useEdaha({
  vars: {
    BANK: `http://127.0.0.1:${server.address().port}/`,
    DATABASE: 'postgres://app:p%40ssword@db.example.com/app',
    DOOR: 'knock-twice',
    ...HARMLESS,
    ...SECRETS,
  },
  agents: {
    'tools.ts': TOOLS,
    teller: { tools: 'Pay, Find, Sloppy, Big, Plain, Coerced, Setting' },
    clerk: {
      tools: 'mcp__shop',
      permissionMode: 'bypassPermissions',
      mcpServers: [
        { shop: { url: `${shop.url}/\${REGION}?key=\${DOOR}`, headers: { 'X-Project': '${PROJECT_KEY}' } } },
      ],
    },
  },
});

/** Has an agent make these calls, one a turn, and gives the run with what the model was told of each. */
async function runCalls(agent, ...calls) {
  edaha.script({ [agent]: turns(...calls, 'Done.') });
  const ended = await edaha.run(agent);
  const told = edaha.model.requests.at(-1).history.map((result) => result.text);
  return { ...ended, told, notes: ended.run.nodes[0].receipt.notes ?? [] };
}

describe("a user's tool", () => {
  test.each([
    ['plain', 'drop'],
    ['plain', 'cut'],
    ['plain', 'html'],
    ['plain', '504'],
    ['impatient', 'hang'],
    ['wrapping', 'drop'],
    ['wrapping', 'html'],
    ['byGet', 'drop'],
    ['byGet', 'cut'],
    ['buggy', '200'],
    ['twoSteps', '200'],
    ['driver', '200'],
  ])('that is %s and meets "%s" has an unknown outcome, and is not sent again', async (way, reply) => {
    const pay = call('Pay', { way, reply });
    const { run, told } = await runCalls('teller', pay, pay);

    expect([run.status, bank.requests]).toEqual(['partial', [reply]]);
    expect(told[0]).toContain('outcome unknown');
  });

  test.each([
    ['plain', '402', 'Pay failed: The bank answered 402'],
    ['plain', '503', 'Pay failed: The bank answered 503'],
    ['checking', '200', 'Pay failed: Too late to refund'],
    ['declining', '200', 'Declined'],
  ])('that is %s and meets "%s" has failed, and may be tried again', async (way, reply, cause) => {
    const pay = call('Pay', { way, reply });
    const { told } = await runCalls('teller', pay, pay);

    expect(bank.requests).toEqual([reply, reply]);
    expect(told[0]).toContain(cause);
  });

  test.each([
    ['limited', false],
    ['unplugged', false],
    ['strict', false],
    ['parsing', false],
    ['socket', true],
  ])('that is %s and fetched nothing has an unknown outcome: %s', async (way, isUnknown) => {
    const { told } = await runCalls('teller', call('Pay', { way, reply: '' }));

    expect(told[0]).toContain(isUnknown ? 'outcome unknown' : 'Pay failed: ');
    expect(told[0].includes('outcome unknown')).toBe(isUnknown);
  });

  test('that throws a ToolRefusal leaves nothing missing', async () => {
    const { run, told } = await runCalls('teller', call('Pay', { way: 'declining', reply: '200' }));

    expect([run.status, told]).toEqual(['done', ['Declined']]);
  });

  test('keeps the digits of a long id from a response or a BigInt', async () => {
    const template = '{{ r1.id }} {{ r1.big }} {{ r1.small | plus: 1 }} {{ r1.share }}';
    edaha.script({ teller: turns([call('Find', {}), call('Return', { template })]) });

    expect((await edaha.run('teller')).report).toBe(`${ID} ${ID} 8 0.12345678901234568\n`);
  });

  test('that has rounded a number itself is named in the receipt', async () => {
    const { notes } = await runCalls('teller', call('Sloppy', {}));

    expect(notes).toEqual([expect.stringContaining('Sloppy gave a number too long to be exact')]);
  });

  test('gets a long id whole, or not at all', async () => {
    const { told } = await runCalls(
      'teller',
      call('Big', { ids: [ID, 7] }),
      call('Plain', { id: '1000000000000000000' }),
      call('Plain', { id: ID }),
      call('Coerced', { id: ID }),
      call('Plain', { id: Number(ID) }),
    );

    expect(told[0]).toContain(`bigint ${ID},bigint 7`);
    expect(told[1]).toContain('Got 1000000000000000000');
    for (const refusal of told.slice(2)) expect(refusal).toMatch(/would round it|too long to be exact/);
  });

  test('has only secrets masked, and the receipt names them', async () => {
    const [harmless, secret] = [HARMLESS, SECRETS].map((some) => call('Setting', { names: Object.keys(some) }));
    const { told } = await runCalls('teller', harmless, secret);
    expect(told[0]).toContain(Object.values(HARMLESS).join(' '));
    expect(told[1]).toContain(Object.keys(SECRETS).fill('[secret]').join(' '));

    const database = await runCalls('teller', harmless, call('Setting', { names: ['DATABASE'] }));
    expect(database.told[1]).toContain('postgres://app:[secret]@db.example.com/app');
    expect(database.notes).toEqual(["[secret] in a tool's result stands for DATABASE"]);
  });
});

describe('an MCP tool', () => {
  const order = call('mcp__shop__order', { item: 'tea' });
  const message = (id, rest) => `{"jsonrpc": "2.0", "id": ${JSON.stringify(id)}, ${rest}}`;
  const result = (fields) => `"result": {"resultType": "complete", ${fields}}`;
  const saying = (words, more = '') => result(`"content": [{"type": "text", "text": ${JSON.stringify(words)}}]${more}`);
  const asJson = (rest) => (id, response) => response.writeHead(200, JSON_TYPE).end(message(id, rest));
  const asEvents = (rest) => (id, response) =>
    response
      .writeHead(200, EVENTS_TYPE)
      .end(`: hello\n\nevent: message\r\ndata: ${message(id, `\ndata: ${rest}`)}\n\n`);
  const answerCalls = (reply) =>
    (shop.intercept = ({ method, id }, response) => method === 'tools/call' && (reply(id, response), true));
  const callsSent = () => shop.messages.filter((method) => method === 'tools/call').length;

  test.each([
    ['a body cut short', 1, (_, response) => REPLIES.cut(response.setHeaders(new Headers(JSON_TYPE)))],
    ['a stream that ends early', 1, (_, response) => response.writeHead(200, EVENTS_TYPE).end(': working\n\n')],
    ['a page', 1, (_, response) => REPLIES.html(response)],
    ['a malformed result', 1, asJson(result('"content": 5'))],
    ['an internal error', 1, asJson('"error": {"code": -32603, "message": "Oops"}')],
    ["the server's own lost connection", 1, asJson(saying('fetch failed', ', "isError": true'))],
    ['bad arguments', 2, asJson('"error": {"code": -32602, "message": "No such item"}')],
    ['a refusal', 2, asEvents(saying('Sold out', ', "isError": true'))],
    ["the server's own timeout", 1, asJson(saying('Error: timeout of 5000ms exceeded', ', "isError": true'))],
    ['a refusal of a timeout', 2, asJson('"error": {"code": -32602, "message": "request timeout must be under 60"}')],
    ['a lamp that is off', 2, asJson(saying('The lamp is disconnected', ', "isError": true'))],
    ['a 429', 2, (_, response) => response.writeHead(429).end()],
  ])('that meets %s is sent %i times of 2', async (_, times, reply) => {
    answerCalls(reply);
    const { told } = await runCalls('clerk', order, order);

    expect([callsSent(), told[0].includes('outcome unknown')]).toEqual([times, times === 1]);
  });

  test.each([
    ['text', asJson(saying(`{"id": ${ID}}`))],
    ['structured content', asJson(saying('Found', `, "structuredContent": {"id": ${ID}}`))],
    ['streamed structured content', asEvents(saying('Found', `, "structuredContent": {"id": ${ID}}`))],
  ])('keeps the digits of a long id in %s', async (_, reply) => {
    answerCalls(reply);
    edaha.script({ clerk: turns([order, call('Return', { template: 'Order {{ r1.id }}' })]) });

    expect((await edaha.run('clerk')).report).toBe(`Order ${ID}\n`);
  });

  test('is sent a long id as its schema wants it, with every digit', async () => {
    const args = { id: ID, label: ID, lines: [{ sku: ID }] };
    let sent;
    shop.intercept = ({ method }, _response, body) => {
      if (method === 'tools/call') sent = body;
    };
    await runCalls('clerk', call('mcp__shop__cancel', args));

    const declared = edaha.model.requests[0].body.tools.find(({ name }) => name === 'mcp__shop__cancel');
    expect(declared.input_schema.properties.id.maximum).toBe(2 ** 63);
    expect(sent).toContain(`{"id":${ID},"label":"${ID}","lines":[{"sku":${ID}}]}`);
  });

  test('has text that only holds some JSON kept whole', async () => {
    answerCalls(asJson(saying('Two failed:\n```json\n{"ok": 1}\n```')));

    expect((await runCalls('clerk', order)).told[0]).toContain('Two failed:');
  });

  test("has the secret in its address masked, but not the address's region or project", async () => {
    answerCalls(asJson(saying('PLATFORM-42 in eu-central-1, for knock-twice')));
    const { told, notes } = await runCalls('clerk', order);

    expect(told[0]).toContain('PLATFORM-42 in eu-central-1, for [secret]');
    expect(notes).toEqual(["[secret] in a tool's result stands for DOOR"]);
  });
});
