// Routes that a signature opens, and not the token.
import { z } from '@hono/zod-openapi';
import { Fault, httpStatusOf, isFault } from '../errors.ts';
import { receive } from '../chat/receive.ts';
import { checkLink } from '../delivery/link.ts';
import { reportKey } from '../run/publish.ts';
import type { App } from './app.ts';
import { limitedTo } from './body.ts';
import { replies } from './schemas.ts';

const LARGEST_HOOK_MB = 1;

/** Each hook's channel. */
const HOOKS = { slack: 'slack', discord: 'discord', line: 'line', telegram: 'telegram', generic: 'webhook' };

const Link = z.object({ run: z.string(), round: z.string(), expires: z.string(), signature: z.string() });

export function chatRoutes(app: App): void {
  app.use('/hooks/*', limitedTo(LARGEST_HOOK_MB));
  for (const [hook, channel] of Object.entries(HOOKS)) {
    app.openapi(
      {
        method: 'post',
        path: `/hooks/${hook}`,
        summary: `Take a signed ${channel} event`,
        security: [],
        responses: replies('The acknowledgement that the sender expects', { status: hook === 'generic' ? 202 : 200 }),
      },
      (c) => receive(c.env, channel, c.req.raw),
    );
  }

  app.openapi(
    {
      method: 'get',
      path: '/shared/{run}/{round}/{expires}/{signature}',
      summary: 'Read one report, by the link that came with it',
      security: [],
      request: { params: Link },
      responses: replies('A page', { type: 'text/html', schema: z.string() }),
    },
    async (c) => {
      const { signature, ...shared } = c.req.valid('param');
      const { pageOf } = await import('../delivery/page.ts');
      try {
        await checkLink(c.env, shared, signature);
        const report = await c.env.BUCKET.get(reportKey(shared.run, Number(shared.round)));
        if (!report) throw new Fault('This report has been deleted.', 'not_found');
        return pageOf(await report.text());
      } catch (error) {
        if (!isFault(error)) throw error;
        return pageOf(error.message, httpStatusOf(error));
      }
    },
  );
}
