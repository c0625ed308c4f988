import type { Inbox } from './chat/inbox.ts';
import type { ChatSettings } from './chat/settings.ts';
import type { Outbox } from './delivery/outbox.ts';
import type { Backoff } from './dispatch/backoff.ts';
import type { Group } from './dispatch/queue.ts';
import type { Runner } from './dispatch/runner.ts';
import type { LocalBinding } from './local/worker/protocol.ts';
import type { Seen } from './reuse/seen.ts';
import type { Catalog } from './run/catalog.ts';
import type { Run } from './run/run.ts';
import type { Timetable } from './schedules/timetable.ts';
import type { Step } from './step/invocation.ts';

export interface Env extends ChatSettings {
  BUCKET: R2Bucket;
  STEPS: Queue<Group>;
  RUN: DurableObjectNamespace<Run>;
  RUNNER: DurableObjectNamespace<Runner>;
  CATALOG: DurableObjectNamespace<Catalog>;
  BACKOFF: DurableObjectNamespace<Backoff>;
  INBOX: DurableObjectNamespace<Inbox>;
  OUTBOX: DurableObjectNamespace<Outbox>;
  TIMETABLE: DurableObjectNamespace<Timetable>;
  SEEN: DurableObjectNamespace<Seen>;
  /** Locally, the network that `WebFetch` may reach. A deployed Worker's own `fetch` reaches public hosts only. */
  WEB?: Fetcher;
  /** Locally, says whether the disk is full. */
  EDAHA_DISK?: Fetcher;
  EDAHA_LOCAL?: LocalBinding;

  ANTHROPIC_API_KEY?: string;
  ANTHROPIC_BASE_URL?: string;
  EDAHA_TOKEN?: string;
  EDAHA_ALLOW_HOSTS?: string;
  EDAHA_ANSWER_WITHIN?: string;
  EDAHA_MODELS?: string;
  EDAHA_STALL_SECONDS?: string;
  EDAHA_REHEARSAL?: string;
}

declare global {
  namespace Cloudflare {
    /** Gives `ctx.exports` its type. */
    interface GlobalProps {
      mainModule: { Step: typeof Step };
    }
  }
}
