// One server, and each way in which a user reaches it.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { createClient } from '../../../src/client/index.ts';
import { startDiscord } from '../../chat/mocks/discord.js';
import { startLine } from '../../chat/mocks/line.js';
import { startSlack } from '../../chat/mocks/slack.js';
import { startTelegram } from '../../chat/mocks/telegram.js';
import { startEdaha } from '../../support/edaha.js';
import { command } from '../edaha.js';
import { sandbox } from '../isolation.js';

export const LIMITS = { nodes: 30_000, fetches: 10_000, budget: 10_000 };

export const listOf = (length, make = (at) => at) => Array.from({ length }, (_, at) => make(at));

export async function openDoors(agents, scratch) {
  const chats = {
    Slack: await startSlack(),
    Discord: await startDiscord(),
    LINE: await startLine(),
    Telegram: await startTelegram(),
  };
  const chat = { EDAHA_CHAT_AGENTS: 'writer', EDAHA_CHAT_RUNS_PER_HOUR: '1000', EDAHA_URL: 'https://edaha.example' };
  const edaha = await startEdaha({
    agents,
    vars: Object.assign(chat, ...Object.values(chats).map(({ vars }) => vars)),
  });
  const { url, token } = edaha.local();
  const http = createClient({ url, token });
  const place = sandbox({ meter: edaha.model, scratch }, { EDAHA_TOKEN: token });
  const mcp = new Client({ name: 'bench', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await mcp.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));

  /** Waits for an ending or a question. */
  async function reach(id, status = 'done') {
    let run;
    do run = await http.run(id, { wait: 60, nodes: false });
    while (run.status === 'running');
    assert.equal(run.status, status, `The run is ${run.status}: ${run.reason}`);
    return { ...run, report: run.endedAt && (await http.report(id)) };
  }

  return {
    edaha,
    http,
    reach,
    folder: place.cwd,
    run: async (agent, request, status) => reach(await http.start({ agent, limits: LIMITS, ...request }), status),
    cli: (...args) => command([...args, '--url', url], { ...place, maxBuffer: Infinity }),
    offline: (...args) => command(args, { ...place, maxBuffer: Infinity }),
    async mcp(name, args = {}) {
      const result = await mcp.callTool({ name, arguments: args });
      assert.ok(!result.isError, result.content[0]?.text);
      return result.structuredContent;
    },
    /** Gives the first message in reply that has the expected words. */
    async say(service, words, expected) {
      const { reset, say, messages } = chats[service];
      reset();
      const { path, ...request } = say(words);
      assert.ok((await fetch(url + path, { method: 'POST', ...request })).ok);
      for (const deadline = Date.now() + 60_000; Date.now() < deadline; await setTimeout(2)) {
        const reply = messages.find(({ text }) => text.includes(expected));
        if (reply) return reply.text;
      }
      throw new Error(`No message had "${expected}".`);
    },
    async close() {
      await mcp.close();
      for (const service of Object.values(chats)) service.close();
      await edaha.close();
    },
  };
}
