import { listingOf } from '../library/listing.ts';
import { deployed } from '../run/deployed.ts';
import type { App } from './app.ts';

export function agentRoutes(app: App): void {
  app.openapi(
    {
      method: 'get',
      path: '/agents',
      summary: 'List the agents and skills, and what `check` finds in them',
      responses: { 200: { description: 'Agents, skills and problems' } },
    },
    (c) => c.json(listingOf(deployed(c.env).library)),
  );
}
