import type { App } from './app.ts';

export function mcpRoutes(app: App): void {
  // Loaded on first use, as most isolates never need it.
  app.all('/mcp', async (c) => (await import('../mcp/server.ts')).serveMcp(c.env, c.req.raw));
}
