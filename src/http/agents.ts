import { Listing, listingOf } from '../library/listing.ts';
import { deployed } from '../run/deployed.ts';
import type { App } from './app.ts';
import { replies } from './schemas.ts';

export function agentRoutes(app: App): void {
  app.openapi(
    {
      method: 'get',
      path: '/agents',
      summary: 'List the agents and skills, and what `check` finds in them',
      responses: replies('Agents, skills and problems', { schema: Listing }),
    },
    (c) => c.json(listingOf(deployed(c.env).library)),
  );
}
