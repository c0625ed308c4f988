// The tools that an agent's MCP servers give it.
import type Anthropic from '@anthropic-ai/sdk';
import type { Env } from '../../env.ts';
import { Fault, isFault, messageOf } from '../../errors.ts';
import type { JsonObject } from '../../json.ts';
import type { Agent, McpServer } from '../../library/definition.ts';
import { isAmong, isServed } from '../../library/grants.ts';
import { isLongNumber } from '../../numbers.ts';
import { until } from '../../waiting.ts';
import { withName } from '../outside.ts';
import { addressOf } from './address.ts';

export interface ServedTool {
  /** `mcp__SERVER__TOOL`. */
  name: string;
  server: string;
  description: string;
  readOnly: boolean;
  /** As its server knows it. */
  definition: { name: string; inputSchema: JsonObject & { type: 'object' } };
}

const LISTING_MS = 30_000;
const FRESH_MS = 60_000;
const LONGEST_DESCRIPTION = 2048;
const LONGEST_NAME = 128;

const BOUND = /^(exclusive)?(min|max)(imum|Length|Items|Properties)$|^multipleOf$/i;

/** A bound such as the largest 64-bit integer has arrived as text, and a schema needs it as a number. */
const withNumericBounds = (schema: object): unknown =>
  JSON.parse(JSON.stringify(schema), (key, value) => (BOUND.test(key) && isLongNumber(value) ? Number(value) : value));

async function list(env: Env, server: McpServer): Promise<ServedTool[]> {
  const address = addressOf(env, server);
  const { inSession } = await import('./session.ts');
  const { tools } = await inSession(env, server.name, address, AbortSignal.timeout(LISTING_MS), (client, options) =>
    client.listTools(undefined, options),
  );
  const served = tools.map(({ name, description = '', inputSchema, annotations }) => ({
    name: `mcp__${server.name}__${address.conceal(name)}`.replaceAll(/[^\w-]/g, '_').slice(0, LONGEST_NAME),
    server: server.name,
    description: address.conceal(description).slice(0, LONGEST_DESCRIPTION).toWellFormed(),
    readOnly: annotations?.readOnlyHint === true,
    definition: address.conceal({ name, inputSchema: withNumericBounds(inputSchema) } as ServedTool['definition']),
  }));
  return [...new Map(served.map((tool) => [tool.name, tool])).values()];
}

const listings = new Map<string, { at: number; tools: Promise<ServedTool[]> }>();

/** The nodes of a fan-out share one listing. A failure is not kept. */
async function toolsOf(env: Env, server: McpServer): Promise<ServedTool[]> {
  const key = JSON.stringify(server);
  if (Date.now() - (listings.get(key)?.at ?? 0) > FRESH_MS)
    listings.set(key, { at: Date.now(), tools: list(env, server) });
  try {
    // The invocation that began it may have died.
    return await until(AbortSignal.timeout(LISTING_MS + 1000), listings.get(key)!.tools);
  } catch (error) {
    listings.delete(key);
    throw isFault(error) ? error : new Fault(`"${server.name}" did not list its tools. ${messageOf(error)}`);
  }
}

export async function servedTools(env: Env, agent: Agent): Promise<ServedTool[]> {
  const servers = agent.mcpServers.filter((server) =>
    agent.tools.some((tool) => isServed(tool, { mcpServers: [server] })),
  );
  const listed = await Promise.all(servers.map((server) => toolsOf(env, server)));
  return listed.flat().filter(({ name }) => isAmong(name, agent.tools) && !isAmong(name, agent.disallowedTools));
}

/** The API takes no choice of schemas at the top. The server still checks the arguments. */
export function declarationOf({ name, description, definition }: ServedTool): Anthropic.Tool {
  const { $schema: _dialect, anyOf: _any, oneOf: _one, allOf: _all, ...schema } = definition.inputSchema;
  return { name, description, input_schema: withName(schema) };
}
