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
import { sessionRoutes } from './session.ts';
import { steeringRoutes } from './steering.ts';

export type App = OpenAPIHono<{ Bindings: Env }>;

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
  app.onError((thrown, c) => {
    const error = thrown instanceof HTTPException ? new Fault(thrown.message) : thrown;
    if (isFault(error)) return c.json({ error: { code: error.code, message: error.message } }, httpStatusOf(error));
    console.error(error);
    return c.json(
      { error: { code: 'internal', message: 'Something went wrong; the log has the cause. Try again.' } },
      500,
    );
  });
  return app;
}
