import type { CallToolResult } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { Fault } from '../../errors.ts';
import { isObject, type Json, type JsonObject } from '../../json.ts';
import { definitionOf } from '../../library/reach.ts';
import type { CallContext, Produced, Tool } from '../../step/call.ts';
import { structureIn } from '../../values/answer.ts';
import { headOf } from '../../values/preview.ts';
import { refuseRounded, withBareNumbers } from '../long-ids.ts';
import { soundsCutOff } from '../outcome.ts';
import { withoutName } from '../outside.ts';
import { type Conceal, withNotes } from '../secrets.ts';
import { addressOf } from './address.ts';
import type { ServedTool } from './listing.ts';

function textOfBlock(block: CallToolResult['content'][number]): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `${block.name}: ${block.uri}`;
  return block.type === 'resource' && 'text' in block.resource ? block.resource.text : `(${block.type} left out)`;
}

const valueIn = (text: string): Json => structureIn(text) ?? text;

function producedBy(result: CallToolResult, { readOnly }: ServedTool, conceal: Conceal): Produced {
  const { content, structuredContent, isError } = result;
  const text = () => conceal(content.map(textOfBlock).join('\n'));
  if (!isError) {
    const value = conceal((structuredContent as Json | undefined) ?? valueIn(text()));
    return { value, notes: conceal.notes() };
  }
  const error = headOf(text(), 2000) || 'The tool failed, and gave no reason.';
  // A server reports whatever its tool throws in this way, a lost connection of its own too.
  if (!readOnly && soundsCutOff(error)) throw new Error(withNotes(error, conceal));
  return { error, notes: conceal.notes() };
}

async function call(served: ServedTool, given: JsonObject, { step }: CallContext) {
  const { server: name, definition } = served;
  const args = withBareNumbers(given, definition.inputSchema);
  const { env, library, job, signal } = step;
  // A frame holds no addresses, as a file may have a secret written out in one.
  const server = definitionOf(library, job.agent)?.mcpServers.find((one) => one.name === name);
  if (!server) throw new Fault(`${job.agent} no longer has the MCP server "${name}".`);
  const address = addressOf(env, server);
  const { inSession } = await import('./session.ts');
  const result = await inSession(env, name, address, signal, (client, options) =>
    client.callTool({ name: definition.name, arguments: args }, { ...options, toolDefinition: definition }),
  );
  return producedBy(result, served, address.conceal);
}

export function mcpTool(served: ServedTool): Tool {
  const { description, readOnly } = served;
  const { properties } = served.definition.inputSchema;
  const takesAs = isObject(properties) && 'as' in properties;
  return {
    description,
    schema: z.custom<JsonObject>().transform((args) => (refuseRounded(args), takesAs ? args : withoutName(args))),
    outside: { readOnly },
    ...(!readOnly && { ordered: true }),
    run: (args, context) => call(served, args, context),
  };
}
