// Routes that show runs.
import { z } from '@hono/zod-openapi';
import { type SSEStreamingApi, streamSSE } from 'hono/streaming';
import { catalogOf } from '../run/catalog.ts';
import { nodeDetail } from '../run/detail.ts';
import { readReport } from '../run/read-report.ts';
import { runNamed } from '../run/run.ts';
import { LONGEST_SEARCH } from '../search.ts';
import { NodeDetail, RunSummary, RunUpdate, RunView } from '../tree/view-schemas.ts';
import type { App } from './app.ts';
import { Flag, MARKDOWN, MARKDOWN_HEADERS, replies, RunId, runOf } from './schemas.ts';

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
  status: z.preprocess((given) => given || undefined, RunSummary.shape.status.optional()),
  q: z.string().max(LONGEST_SEARCH).optional().describe('Words that are all in its id, agent, reason or prompt'),
});

const RunPage = z.object({ runs: z.array(RunSummary), cursor: z.string().nullable() });

async function writeUpdate(stream: SSEStreamingApi, update: { revision: number; json: string | ReadableStream }) {
  const { revision, json } = update;
  if (typeof json === 'string') return stream.writeSSE({ event: 'update', id: `${revision}`, data: json });
  await stream.write(`event: update\nid: ${revision}\ndata: `);
  for await (const piece of json as ReadableStream<Uint8Array>) await stream.write(piece);
  await stream.write('\n\n');
}

export function readingRoutes(app: App): void {
  app.openapi(
    {
      method: 'get',
      path: '/runs',
      summary: 'List runs, newest first',
      request: { query: RunQuery },
      responses: replies('A page of runs, and the cursor of the next', { schema: RunPage }),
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
      responses: replies('The run and its nodes', { schema: RunView }),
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
      responses: replies('The report', MARKDOWN),
    },
    async (c) => {
      const report = await readReport(c.env, await runOf(c).summary());
      return c.body(report.body, 200, MARKDOWN_HEADERS);
    },
  );

  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}/nodes/{node}',
      summary: "A node's prompt, turns and results",
      request: { params: RunId.extend({ node: z.string() }) },
      responses: replies('The node', { schema: NodeDetail }),
    },
    async (c) => c.json(await nodeDetail(c.env, (await runOf(c).summary()).id, c.req.valid('param').node)),
  );

  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}/events',
      summary: 'Follow a run',
      request: { params: RunId, headers: z.object({ 'last-event-id': z.coerce.number().int().min(0).default(0) }) },
      responses: replies('`update` events, until the run ends', { type: 'text/event-stream', schema: RunUpdate }),
    },
    async (c) => {
      const { id } = c.req.valid('param');
      let seen = c.req.valid('header')['last-event-id'];
      let update = await runOf(c).update(seen, 0);
      return streamSSE(c, async (stream) => {
        for (let sent = 0; sent < UPDATES_PER_STREAM && !stream.aborted; sent++) {
          await (update.revision > seen || update.ended ? writeUpdate(stream, update) : stream.write(': waiting\n\n'));
          if (update.ended) return;
          seen = update.revision;
          update = await runNamed(c.env, id).update(seen, QUIET_MS, UPDATE_EVERY_MS);
        }
      });
    },
  );
}
