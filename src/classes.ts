// What the Worker's entry must export besides its handlers.
export { Inbox } from './chat/inbox.ts';
export { Outbox } from './delivery/outbox.ts';
export { Backoff } from './dispatch/backoff.ts';
export { Runner } from './dispatch/runner.ts';
export { Seen } from './reuse/seen.ts';
export { Catalog } from './run/catalog.ts';
export { Run } from './run/run.ts';
export { Timetable } from './schedules/timetable.ts';
export { Step } from './step/invocation.ts';
