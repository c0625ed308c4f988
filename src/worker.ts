import { consume, type Group } from './dispatch/queue.ts';
import type { Env } from './env.ts';
import { createApp } from './http/app.ts';

export { Backoff } from './dispatch/backoff.ts';
export { Runner } from './dispatch/runner.ts';
export { Catalog } from './run/catalog.ts';
export { Run } from './run/run.ts';
export { Step } from './step/invocation.ts';

export default { fetch: createApp().fetch, queue: consume } satisfies ExportedHandler<Env, Group>;
