import { z } from '@hono/zod-openapi';
import { Fault } from '../errors.ts';
import type { Json } from '../json.ts';
import { readEntries } from '../run/read.ts';
import type { App } from './app.ts';
import { replies, RunId, runOf } from './schemas.ts';

export function resultRoutes(app: App): void {
  app.openapi(
    {
      method: 'get',
      path: '/runs/{id}/nodes/{node}/results/{call}',
      summary: "A call's stored result, whole",
      request: { params: RunId.extend({ node: z.string(), call: z.string() }) },
      responses: replies('The value', { schema: z.unknown() }),
    },
    async (c) => {
      const { node, call } = c.req.valid('param');
      const { id } = await runOf(c).summary();
      const [result, long] = await readEntries<Json>(c.env, id, node, [`result:${call}`, `value:${call}`]);
      // A short value is kept in its result, and a long one apart.
      const value = long ?? (result as { value?: Json } | null)?.value;
      if (value === undefined) throw new Fault('The node has no stored result of that call.', 'not_found');
      return c.body(JSON.stringify(value), 200, { 'content-type': 'application/json' });
    },
  );
}
