import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';

const text = (words) => ({ content: [{ type: 'text', text: words }] });

/** A shop on the official SDK, on loopback. `shop.intercept(message, response, body)` may answer in its place. */
export async function startShop(addTools = () => {}) {
  const shop = { messages: [], orders: [], authorization: undefined, intercept: undefined };
  const reads = { annotations: { readOnlyHint: true } };
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'shop', version: '1' });
    const inputSchema = z.object({ item: z.string() });
    server.registerTool('stock', { description: 'Counts an item', inputSchema, ...reads }, ({ item }) =>
      item === 'flood' ? text('x'.repeat(11 * 2 ** 20)) : text(JSON.stringify({ item, count: 3 })),
    );
    server.registerTool('who.am.i', { description: `Knows ${shop.authorization}`, ...reads }, () =>
      text(`You sent ${shop.authorization}`),
    );
    server.registerTool('order', { description: 'Orders an item', inputSchema }, ({ item }) =>
      item === 'moon' ? { ...text('Not for sale'), isError: true } : text(`Order ${shop.orders.push(item)}`),
    );
    addTools(server);
    return server;
  });
  async function serve(request, response) {
    const { method, headers } = request;
    const body = method === 'POST' ? Buffer.concat(await request.toArray()).toString() : undefined;
    const message = body ? JSON.parse(body) : {};
    shop.messages.push(message.method);
    shop.authorization = headers.authorization;
    if (shop.intercept?.(message, response, body)) return;
    const answer = await handler.fetch(new Request(new URL(request.url, shop.url), { method, headers, body }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    Readable.from(answer.body ?? []).pipe(response);
  }
  const http = createServer((request, response) => void serve(request, response));
  await once(http.listen(0, '127.0.0.1'), 'listening');
  shop.url = `http://127.0.0.1:${http.address().port}/mcp`;
  shop.close = () => http.close().closeAllConnections();
  return shop;
}
