import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll } from 'vitest';

const TOOLS = `
import { defineTool, ToolRefusal } from 'edaha';
import * as z from 'zod';

const tool = (name, flags) => defineTool({
  name,
  ...flags,
  description: 'Asks the bank',
  input: z.object({ order: z.string(), note: z.string().default('') }),
  async run(args, { env, signal, runId }) {
    const response = await fetch(env.BANK, { method: 'POST', body: JSON.stringify({ ...args, name, runId }), signal });
    if (response.status === 409) throw new ToolRefusal('The window has closed.');
    if (!response.ok) throw new Error('The bank answered ' + response.status);
    return response.text();
  },
});
export default [tool('Refund', { approval: false }), tool('Wire', { approval: true }), tool('Alerts', { readOnly: true })];`;

/** A service for the tools Refund, Wire and Alerts. It notes each request that it carries out, and `answer` gives its status. */
export async function useBank() {
  const bank = { done: [], answer: () => 200 };
  async function serve(request, response) {
    const asked = await json(request);
    const status = bank.answer(asked);
    if (status === 200) bank.done.push(asked);
    await bank.delay?.(asked);
    response.writeHead(status).end(`R-${asked.order}`);
  }
  const server = createServer((request, response) => void serve(request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  afterAll(() => server.close().closeAllConnections());
  return Object.assign(bank, { tools: TOOLS, vars: { BANK: `http://127.0.0.1:${server.address().port}` } });
}
