// Routes that start or change runs.
import { z } from '@hono/zod-openapi';
import type { JsonObject } from '../json.ts';
import { Limits } from '../library/schemas.ts';
import { startRun } from '../run/start.ts';
import type { App } from './app.ts';
import { jsonBody, runOf, RunId } from './schemas.ts';

const LONGEST_PROMPT = 1_000_000;
const LONGEST_ANSWER = 100_000;

const Upload = z.union([z.string(), z.strictObject({ base64: z.base64() })], 'give text, or {base64}');

const NewRun = z.strictObject({
  agent: z.string().max(300).optional(),
  prompt: z.string().max(LONGEST_PROMPT).optional(),
  input: z.record(z.string(), z.unknown()).optional(),
  limits: Limits.optional(),
  files: z.record(z.string(), Upload).optional(),
});

const summary = { 200: { description: 'The run, without its nodes' } };

export function steeringRoutes(app: App): void {
  app.openapi(
    {
      method: 'post',
      path: '/runs',
      summary: 'Start a run',
      request: {
        headers: z.object({ 'idempotency-key': z.string().min(1).max(255).optional() }),
        body: jsonBody(NewRun),
      },
      responses: { 202: { description: 'The id of the run' } },
    },
    async (c) => {
      const { input, ...request } = c.req.valid('json');
      const key = c.req.valid('header')['idempotency-key'];
      return c.json(
        { id: await startRun(c.env, { ...request, input: input as JsonObject }, key && `http ${key}`) },
        202,
      );
    },
  );

  app.openapi(
    {
      method: 'post',
      path: '/runs/{id}/cancel',
      summary: 'Stop a run',
      request: { params: RunId },
      responses: summary,
    },
    async (c) => c.json(await runOf(c).cancel()),
  );

  app.openapi(
    {
      method: 'post',
      path: '/runs/{id}/resume',
      summary: 'Redo what a run left unfinished',
      request: { params: RunId, body: jsonBody(z.strictObject({ limits: Limits.optional() })) },
      responses: summary,
    },
    async (c) => c.json(await runOf(c).resume(c.req.valid('json').limits ?? {})),
  );

  app.openapi(
    {
      method: 'post',
      path: '/runs/{id}/answers',
      summary: 'Answer a question or an approval',
      request: {
        params: RunId,
        body: jsonBody(z.strictObject({ question: z.string(), answer: z.string().max(LONGEST_ANSWER) })),
      },
      responses: summary,
    },
    async (c) => {
      const { question, answer } = c.req.valid('json');
      return c.json(await runOf(c).answer(question, answer));
    },
  );

  app.openapi(
    {
      method: 'post',
      path: '/runs/{id}/messages',
      summary: "Continue the root's conversation",
      request: {
        params: RunId,
        body: jsonBody(z.strictObject({ text: z.string().trim().min(1).max(LONGEST_ANSWER) })),
      },
      responses: summary,
    },
    async (c) => c.json(await runOf(c).addMessage(JSON.stringify(c.req.valid('json').text))),
  );

  app.openapi(
    {
      method: 'delete',
      path: '/runs/{id}',
      summary: 'Delete an ended run and all that it stored',
      request: { params: RunId },
      responses: { 204: { description: 'It is gone' } },
    },
    async (c) => {
      await runOf(c).erase();
      return c.body(null, 204);
    },
  );
}
