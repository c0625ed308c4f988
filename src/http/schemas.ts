// What the routes share.
import { z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import type { Env } from '../env.ts';
import { runWithId } from '../run/run.ts';

export const RunId = z.object({ id: z.string() });
export const Flag = z.enum(['true', 'false']).transform((text) => text === 'true');

export const jsonBody = <Schema extends z.ZodType>(schema: Schema) => ({
  required: true,
  content: { 'application/json': { schema } },
});

const Failure = z.object({ error: z.object({ code: z.string(), message: z.string() }) }).meta({ id: 'Error' });

interface Reply {
  status?: number;
  schema?: z.ZodType;
  type?: string;
}

/** A route's responses. They are not typed for its handler, as long answers pass through as text, unread. */
export function replies(description: string, { status = 200, schema, type = 'application/json' }: Reply) {
  const responses = {
    [status]: { description, ...(schema && { content: { [type]: { schema } } }) },
    default: { description: 'An error', content: { 'application/json': { schema: Failure } } },
  };
  return responses as Record<number, { description: string }>;
}

export const MARKDOWN = { type: 'text/markdown', schema: z.string() };
export const MARKDOWN_HEADERS = { 'content-type': 'text/markdown; charset=utf-8', 'x-content-type-options': 'nosniff' };

export const runOf = (c: Context<{ Bindings: Env }>) => runWithId(c.env, c.req.param('id') ?? '');
