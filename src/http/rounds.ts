// Routes that show a run's rounds: its start, and each resume and further message.
import * as z from 'zod';
import { readReport } from '../run/read-report.ts';
import { Round } from '../tree/view-schemas.ts';
import type { App } from './app.ts';
import { MARKDOWN, MARKDOWN_HEADERS, replies, RunId, runOf } from './schemas.ts';

export function roundRoutes(app: App): void {
  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}/rounds',
      summary: "List a run's rounds, oldest first",
      request: { params: RunId },
      responses: replies('What each round was asked, and how it ended', {
        schema: z.object({ rounds: z.array(Round) }),
      }),
    },
    async (c) => c.json({ rounds: await runOf(c).rounds() }),
  );

  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}/rounds/{round}/report',
      summary: "One round's report",
      request: { params: RunId.extend({ round: z.coerce.number().int().min(1) }) },
      responses: replies('The report', MARKDOWN),
    },
    async (c) => {
      const report = await readReport(c.env, await runOf(c).summary(), c.req.valid('param').round);
      return c.body(report.body, 200, MARKDOWN_HEADERS);
    },
  );
}
