import { z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';
import { runNamed } from '../run/run.ts';
import { RUN_ID } from '../run/start.ts';

export const RunId = z.object({ id: z.string() });
export const Flag = z.enum(['true', 'false']).transform((text) => text === 'true');

export const jsonBody = <Schema extends z.ZodType>(schema: Schema) => ({
  required: true,
  content: { 'application/json': { schema } },
});

/** An id of the wrong form never reaches a Durable Object. */
export function runOf(c: Context<{ Bindings: Env }>) {
  const id = c.req.param('id') ?? '';
  if (!RUN_ID.test(id)) throw new Fault('There is no such run.', 'not_found');
  return runNamed(c.env, id);
}
