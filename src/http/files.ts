// Routes that show a run's workspace.
import { z } from '@hono/zod-openapi';
import { Fault } from '../errors.ts';
import { readFile } from '../workspace/read.ts';
import type { App } from './app.ts';
import { replies, RunId, runOf } from './schemas.ts';

/** A model wrote these bytes, so no browser may show or run them. */
const AS_DOWNLOAD = {
  'content-type': 'application/octet-stream',
  'content-disposition': 'attachment',
  'content-security-policy': "default-src 'none'; sandbox",
  'x-content-type-options': 'nosniff',
};

const Files = z.object({ files: z.array(z.object({ path: z.string(), size: z.number() })) });

const Changes = z.object({
  changes: z.array(
    z.object({
      path: z.string(),
      removed: z.boolean(),
      uploaded: z.string().nullable().describe('The SHA-256 of the file that the run started with, as hex'),
    }),
  ),
});

export function fileRoutes(app: App): void {
  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}/files',
      summary: "List a run's workspace",
      request: { params: RunId },
      responses: replies('The path and size of each file', { schema: Files }),
    },
    async (c) => c.json({ files: (await runOf(c).files('')).map(({ path, size }) => ({ path, size })) }),
  );

  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}/changes',
      summary: 'List the files that a run has written or removed',
      request: { params: RunId },
      responses: replies('Each such file', { schema: Changes }),
    },
    async (c) => c.json({ changes: [...(await runOf(c).changedFiles())] }),
  );

  // OpenAPI has no way to say that a parameter holds slashes, so this route is described apart.
  app.openAPIRegistry.registerPath({
    method: 'get',
    path: '/runs/{id}/files/{path}',
    summary: 'Download a workspace file',
    request: { params: RunId.extend({ path: z.string() }) },
    responses: replies('Its bytes', { type: AS_DOWNLOAD['content-type'], schema: z.string() }),
  });
  app.get('/runs/:id/files/:path{.+}', async (c) => {
    const path = c.req.param('path');
    const file = await readFile(c.env, (await runOf(c).summary()).id, path);
    if (!file) throw new Fault(`The run has no file ${path}.`, 'not_found');
    return new Response(file.bytes, { headers: AS_DOWNLOAD });
  });
}
