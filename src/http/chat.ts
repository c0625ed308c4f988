// Routes that a signature opens, and not the token.
import { z } from '@hono/zod-openapi';
import { Fault, httpStatusOf, isFault } from '../errors.ts';
import { receive } from '../chat/receive.ts';
import { WebhookRequest } from '../chat/webhook-request.ts';
import { checkLink } from '../delivery/link.ts';
import { reportKey } from '../run/publish.ts';
import type { App } from './app.ts';
import { limitedTo } from './body.ts';
import { jsonBody, replies, RunId } from './schemas.ts';

const LARGEST_HOOK_MB = 1;

/** Each hook's channel. */
const HOOKS = { slack: 'slack', discord: 'discord', line: 'line', telegram: 'telegram', generic: 'webhook' };

const Signature = z.object({
  'webhook-id': z.string(),
  'webhook-timestamp': z.string(),
  'webhook-signature': z.string(),
});

const Link = z.object({ run: z.string(), round: z.string(), expires: z.string(), signature: z.string() });

export function chatRoutes(app: App): void {
  app.use('/hooks/*', limitedTo(LARGEST_HOOK_MB));
  for (const [hook, channel] of Object.entries(HOOKS)) {
    const isOwn = hook === 'generic';
    // Described apart, as nothing may parse the body before its signature is checked.
    app.openAPIRegistry.registerPath({
      method: 'post',
      path: `/hooks/${hook}`,
      summary: `Take a signed ${channel} event`,
      security: [],
      request: isOwn ? { headers: Signature, body: jsonBody(WebhookRequest) } : {},
      responses: isOwn
        ? replies('The id of the run', { status: 202, schema: RunId })
        : replies('The acknowledgement that the service expects', {}),
    });
    app.post(`/hooks/${hook}`, (c) => receive(c.env, channel, c.req.raw));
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
