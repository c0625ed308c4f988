// The AI SDK, with each agent as a tool of its parent. It stores nothing.
import { createAnthropic } from '@ai-sdk/anthropic';
import { tool, ToolLoopAgent } from 'ai';
import * as z from 'zod';
import { serve } from '../remote.js';
import { feedTool } from './feed-tool.js';

const agents = JSON.parse(process.argv[2]);
const anthropic = createAnthropic({ baseURL: `${process.env.ANTHROPIC_BASE_URL}/v1` });

const reader = tool({
  description: feedTool.description,
  inputSchema: z.object(feedTool.fields),
  execute: feedTool.run,
});

function askerOf(name) {
  const { model, prompt: instructions, children, fetches } = agents[name];
  const tools = Object.fromEntries(children.map((child) => [child, toolOf(child)]));
  if (fetches) tools[feedTool.name] = reader;
  const agent = new ToolLoopAgent({ model: anthropic(model), instructions, tools });
  return async ({ prompt }) => (await agent.generate({ prompt })).text;
}

const toolOf = (name) =>
  tool({
    description: agents[name].description,
    inputSchema: z.object({ prompt: z.string() }),
    execute: askerOf(name),
  });

const roots = { editor: askerOf('editor'), flat: askerOf('flat') };

serve({ run: (request) => roots[request.agent](request) });
