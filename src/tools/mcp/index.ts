import type { CallToolResult } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { Fault, isFault } from '../../errors.ts';
import { isObject, type Json, type JsonObject } from '../../json.ts';
import { definitionOf } from '../../library/reach.ts';
import type { CallContext, Produced, Tool } from '../../step/call.ts';
import { parseAnswer } from '../../values/answer.ts';
import { headOf } from '../../values/preview.ts';
import { withoutName } from '../outside.ts';
import type { Conceal } from '../secrets.ts';
import { addressOf } from './address.ts';
import type { ServedTool } from './listing.ts';

function textOfBlock(block: CallToolResult['content'][number]): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `${block.name}: ${block.uri}`;
  return block.type === 'resource' && 'text' in block.resource ? block.resource.text : `(${block.type} left out)`;
}

function producedBy({ content, structuredContent, isError }: CallToolResult, conceal: Conceal): Produced {
  const text = conceal(content.map(textOfBlock).join('\n'));
  if (isError) return { error: headOf(text, 2000) || 'The tool failed, and gave no reason.' };
  return { value: conceal((structuredContent as Json | undefined) ?? parseAnswer(text)) };
}

async function call({ server: name, definition }: ServedTool, args: JsonObject, { step }: CallContext) {
  const { env, library, job, signal } = step;
  // A frame holds no addresses, as a file may have a secret written out in one.
  const server = definitionOf(library, job.agent)?.mcpServers.find((one) => one.name === name);
  if (!server) throw new Fault(`${job.agent} no longer has the MCP server "${name}".`);
  const address = addressOf(env, server);
  const { inSession } = await import('./session.ts');
  const result = await inSession(env, name, address, signal, (client, options) =>
    client.callTool({ name: definition.name, arguments: args }, { ...options, toolDefinition: definition }),
  );
  return producedBy(result, address.conceal);
}

export function mcpTool(served: ServedTool): Tool {
  const { name: key, description, readOnly } = served;
  const { properties } = served.definition.inputSchema;
  const takesAs = isObject(properties) && 'as' in properties;
  return {
    description,
    schema: z.custom<JsonObject>().transform((args) => (takesAs ? args : withoutName(args))),
    outside: { readOnly },
    ...(!readOnly && { ordered: true }),
    async run(args, context) {
      try {
        const produced = await call(served, args, context);
        return produced.error === undefined ? { ...produced, mends: [key] } : produced;
      } catch (error) {
        if (!isFault(error) || context.step.signal.aborted) throw error;
        return { error: error.message, gaps: [{ key, text: error.message }] };
      }
    },
  };
}
