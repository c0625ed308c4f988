import { z } from '@hono/zod-openapi';
import { Listing, listingOf } from '../library/listing.ts';
import { withSlash } from '../library/reach.ts';
import { deployed } from '../run/deployed.ts';
import { latestReport } from '../run/read-report.ts';
import { timetableOf } from '../schedules/timetable.ts';
import type { App } from './app.ts';
import { MARKDOWN, MARKDOWN_HEADERS, replies } from './schemas.ts';

const Agents = Listing.extend({
  rehearsal: z.boolean().describe('A stand-in answers for the model, so runs are free'),
});

export function agentRoutes(app: App): void {
  app.openapi(
    {
      method: 'get',
      path: '/agents',
      summary: 'List the agents and skills, and what `check` finds in them',
      responses: replies('Agents, skills and problems', { schema: Agents }),
    },
    async (c) => {
      const listing = listingOf(deployed(c.env).library, await timetableOf(c.env).states());
      return c.json({ ...listing, rehearsal: Boolean(c.env.EDAHA_REHEARSAL) });
    },
  );

  app.openapi(
    {
      method: 'get',
      path: '/agents/{name}/report',
      summary: "The report of a root's newest run that ended done or partial",
      request: { params: z.object({ name: z.string() }) },
      responses: replies("Markdown. Content-Location has the address of that run's report", MARKDOWN),
    },
    async (c) => {
      const root = withSlash(deployed(c.env).library, c.req.valid('param').name);
      const { id, report } = await latestReport(c.env, root);
      return c.body(report.body, 200, { ...MARKDOWN_HEADERS, 'content-location': `/runs/${id}/report` });
    },
  );
}
