import { version } from '../../package.json';
import type { App } from './app.ts';

export function openApiRoutes(app: App): void {
  app.openAPIRegistry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' });
  app.doc31('/openapi.json', (c) => ({
    openapi: '3.1.0',
    info: { title: 'edaha', version },
    servers: [{ url: new URL(c.req.url).origin }],
    security: [{ token: [] }],
  }));
}
