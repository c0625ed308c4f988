// Routes that show runs.
import { z } from '@hono/zod-openapi';
import { streamSSE } from 'hono/streaming';
import { Fault } from '../errors.ts';
import { catalogOf } from '../run/catalog.ts';
import { nodeDetail } from '../run/detail.ts';
import { reportKey } from '../run/publish.ts';
import { runNamed } from '../run/run.ts';
import type { App } from './app.ts';
import { Flag, RunId, runOf } from './schemas.ts';

const LONGEST_WAIT_SECONDS = 60;
const QUIET_MS = 15_000;
/** Changes gather for this long, so that watching costs a run little. */
const UPDATE_EVERY_MS = 100;
/** One request may make only so many calls. The client resumes from its last event. */
const UPDATES_PER_STREAM = 900;

const RunQuery = z.object({
  limit: z.coerce.number().int().min(1).max(200).default(50),
  cursor: z.string().optional(),
  agent: z.string().optional(),
  active: Flag.optional(),
});

export function readingRoutes(app: App): void {
  app.openapi(
    {
      method: 'get',
      path: '/runs',
      summary: 'List runs, newest first',
      request: { query: RunQuery },
      responses: { 200: { description: 'A page of runs, and the cursor of the next' } },
    },
    async (c) => c.json(await catalogOf(c.env).list(c.req.valid('query'))),
  );

  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}',
      summary: 'Show a run, after waiting for an ending or a question if asked to',
      request: {
        params: RunId,
        query: z.object({ wait: z.coerce.number().min(0).default(0), nodes: Flag.default(true) }),
      },
      responses: { 200: { description: 'The run and its nodes' } },
    },
    async (c) => {
      const { wait, nodes } = c.req.valid('query');
      const view = await runOf(c).view(nodes, Math.min(wait, LONGEST_WAIT_SECONDS) * 1000);
      return c.body(view, 200, { 'content-type': 'application/json' });
    },
  );

  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}/report',
      summary: "A run's report",
      request: { params: RunId },
      responses: { 200: { description: 'Markdown' } },
    },
    async (c) => {
      const { id, round, endedAt } = await runOf(c).summary();
      const report = endedAt === null ? null : await c.env.BUCKET.get(reportKey(id, round));
      if (!report) throw new Fault('The run has not ended, so it has no report yet.', 'conflict');
      return c.body(report.body, 200, {
        'content-type': 'text/markdown; charset=utf-8',
        'x-content-type-options': 'nosniff',
      });
    },
  );

  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}/nodes/{node}',
      summary: "A node's prompt, turns and results",
      request: { params: RunId.extend({ node: z.string() }) },
      responses: { 200: { description: 'The node' } },
    },
    async (c) => c.json(await nodeDetail(c.env, (await runOf(c).summary()).id, c.req.valid('param').node)),
  );

  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}/events',
      summary: 'Follow a run',
      request: { params: RunId, headers: z.object({ 'last-event-id': z.coerce.number().int().min(0).default(0) }) },
      responses: { 200: { description: 'Server-sent `update` events, until the run ends' } },
    },
    async (c) => {
      const { id } = c.req.valid('param');
      let seen = c.req.valid('header')['last-event-id'];
      let update = await runOf(c).update(seen, 0);
      return streamSSE(c, async (stream) => {
        for (let sent = 0; sent < UPDATES_PER_STREAM && !stream.aborted; sent++) {
          const event = { event: 'update', id: `${update.revision}`, data: update.json };
          await (update.revision > seen || update.ended ? stream.writeSSE(event) : stream.write(': waiting\n\n'));
          if (update.ended) return;
          seen = update.revision;
          update = await runNamed(c.env, id).update(seen, QUIET_MS, UPDATE_EVERY_MS);
        }
      });
    },
  );
}
