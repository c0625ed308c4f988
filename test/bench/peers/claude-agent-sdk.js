// The Claude Agent SDK, with the root agent as its main thread and no tool or prompt that the job does not need.
import { createSdkMcpServer, startup, tool } from '@anthropic-ai/claude-agent-sdk';
import { serve } from '../remote.js';
import { feedTool } from './feed-tool.js';

const READER = `mcp__feeds__${feedTool.name}`;

const agents = Object.fromEntries(
  Object.entries(JSON.parse(process.argv[2])).map(([name, { description, prompt, model, children, fetches }]) => {
    const tools = [children.length > 0 && 'Agent', fetches && READER].filter(Boolean);
    return [name, { description, prompt, model, tools, omitClaudeMd: true }];
  }),
);

function feedServer() {
  const read = async (args) => ({ content: [{ type: 'text', text: await feedTool.run(args) }] });
  // Only read-only tools run side by side.
  const traits = { annotations: { readOnlyHint: true }, alwaysLoad: true };
  const tools = [tool(feedTool.name, feedTool.description, feedTool.fields, read, traits)];
  return createSdkMcpServer({ name: 'feeds', tools });
}

let session;

serve({
  /** A session has a process of its own, so the warmest that it can be is started and waiting for its prompt. */
  async prepare({ agent }) {
    const options = {
      agent,
      agents,
      mcpServers: { feeds: feedServer() },
      allowedTools: ['Agent', READER],
      permissionMode: 'default',
      settingSources: [],
      persistSession: false,
    };
    session = await startup({ options });
  },

  /** Answers at the result, so that the time leaves out the process's ending. */
  run({ prompt }) {
    const { promise, resolve, reject } = Promise.withResolvers();
    async function follow() {
      for await (const message of session.query(prompt)) {
        if (message.type === 'result') resolve(message.result ?? message.errors.join('\n'));
      }
      throw new Error('The session ended with no result.');
    }
    follow().catch((error) => reject(error));
    return promise;
  },
});
