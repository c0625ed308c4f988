import { OpenAPIHono } from '@hono/zod-openapi';
import { HTTPException } from 'hono/http-exception';
import type { Env } from '../env.ts';
import { describeIssues, Fault, httpStatusOf, isFault } from '../errors.ts';
import { agentRoutes } from './agents.ts';
import { authenticate } from './auth.ts';
import { boundedJson } from './body.ts';
import { chatRoutes } from './chat.ts';
import { fileRoutes } from './files.ts';
import { mcpRoutes } from './mcp.ts';
import { openApiRoutes } from './openapi.ts';
import { pageRoutes } from './page.ts';
import { readingRoutes } from './reading.ts';
import { resultRoutes } from './results.ts';
import { roundRoutes } from './rounds.ts';
import { sessionRoutes } from './session.ts';
import { steeringRoutes } from './steering.ts';

export type App = OpenAPIHono<{ Bindings: Env }>;

/** The local server knows what the error itself does not say. */
async function fullDiskBehind(error: Error, env: Env): Promise<Fault | undefined> {
  const told = await env.EDAHA_DISK?.fetch('http://disk/').then(
    (reply) => reply.text(),
    () => '',
  );
  const cause = told || (error.message.includes('SQLITE_FULL') && 'The storage is full. Delete some runs.');
  return cause ? new Fault(cause, 'unavailable') : undefined;
}

export function createApp(): App {
  const app: App = new OpenAPIHono({
    defaultHook(result) {
      if (!result.success) throw new Fault(describeIssues(result.error));
    },
  });
  app.get('/health', (c) => c.json({ ok: true }));
  chatRoutes(app);
  pageRoutes(app);
  sessionRoutes(app);
  app.use(authenticate, boundedJson);
  for (const addRoutes of [
    steeringRoutes,
    readingRoutes,
    roundRoutes,
    resultRoutes,
    fileRoutes,
    agentRoutes,
    mcpRoutes,
    openApiRoutes,
  ])
    addRoutes(app);

  app.notFound((c) => {
    throw new Fault(`There is no route ${c.req.method} ${c.req.path}.`, 'not_found');
  });
  app.onError(async (thrown, c) => {
    const known = thrown instanceof HTTPException ? new Fault(thrown.message) : thrown;
    const error = isFault(known) ? known : ((await fullDiskBehind(known, c.env)) ?? known);
    if (isFault(error)) return c.json({ error: { code: error.code, message: error.message } }, httpStatusOf(error));
    console.error(error);
    return c.json(
      { error: { code: 'internal', message: 'Something went wrong; the log has the cause. Try again.' } },
      500,
    );
  });
  return app;
}
