// Routes that start or change runs.
import { z } from '@hono/zod-openapi';
import { keepDefinitions } from '../run/deployed.ts';
import { NewAnswer, NewMessage, NewRun } from '../run/request.ts';
import { startRun } from '../run/start.ts';
import { RunSummary } from '../tree/view-schemas.ts';
import type { App } from './app.ts';
import { jsonBody, replies, runOf, RunId } from './schemas.ts';

const summary = replies('The run, without its nodes', { schema: RunSummary });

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
      responses: replies('The id of the run', { status: 202, schema: RunId }),
    },
    async (c) => {
      const key = c.req.valid('header')['idempotency-key'];
      return c.json({ id: await startRun(c.env, c.req.valid('json'), key && `http ${key}`) }, 202);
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
      request: { params: RunId, body: jsonBody(NewRun.pick({ limits: true, unattended: true })) },
      responses: summary,
    },
    async (c) => {
      const { limits = {}, unattended } = c.req.valid('json');
      return c.json(await runOf(c).resume({ limits, unattended, definitions: await keepDefinitions(c.env) }));
    },
  );

  app.openapi(
    {
      method: 'post',
      path: '/runs/{id}/answers',
      summary: 'Answer a question or an approval',
      request: {
        params: RunId,
        body: jsonBody(NewAnswer),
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
        body: jsonBody(NewMessage),
      },
      responses: summary,
    },
    async (c) => c.json(await runOf(c).addMessage(c.req.valid('json').text)),
  );

  app.openapi(
    {
      method: 'delete',
      path: '/runs/{id}',
      summary: 'Delete an ended run and all that it stored',
      request: { params: RunId },
      responses: replies('It is gone', { status: 204 }),
    },
    async (c) => {
      await runOf(c).erase();
      return c.body(null, 204);
    },
  );
}
