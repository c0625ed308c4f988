// Keeps one workerd alive, and speaks to the Worker in it.
import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type * as Runtime from 'miniflare';
import { request } from '../client/http.ts';
import { messageOf } from '../errors.ts';
import type { Sources } from './modules.ts';
import { withoutOrphans } from './orphans.ts';
import { runtime } from './runtime.ts';
import type { Watchdog } from './watchdog.ts';
import { type Control, CONTROL_PATH, type Edits, type LocalBinding } from './worker/protocol.ts';

const PATIENCE = 30_000;

/** What may differ from one start of workerd to the next. */
export interface Launch {
  sources: Sources;
  port: number;
  binding: LocalBinding;
}

interface Options extends Omit<Launch, 'binding'> {
  configure: (launch: Launch) => Promise<Runtime.MiniflareOptions>;
  watchdog: Watchdog;
  log: (line: string) => void;
}

export interface Supervised {
  url: string;
  miniflare: Runtime.Miniflare;
  /** Does what Cloudflare's cron trigger does, which workerd does not by itself. */
  tick: (time: number) => Promise<unknown>;
  /** Hands the running Worker edited files, and says whether they were news to it. */
  edit: (edits: Edits) => Promise<boolean>;
  /** True once no call is in flight. From then on none begins, so that the server may be closed. */
  stopIfIdle: () => Promise<boolean>;
  close: () => Promise<void>;
}

/** Starts workerd, and starts it again on the same port whenever it freezes or crashes. */
export async function supervise({ sources, port, configure, watchdog, log }: Options): Promise<Supervised> {
  const key = randomUUID();
  let workerd!: ChildProcess;
  const launching = <Value>(start: () => Value) => withoutOrphans(start, (child) => (workerd = child));

  const first = await configure({ sources, port, binding: { key, stuck: watchdog.stuck } });
  const miniflare = launching(() => new runtime.Miniflare(first));
  const address = await miniflare.ready.catch(async (error: unknown) => {
    // After a failed start, `dispose` cleans up and then throws the same error again.
    await miniflare.dispose().catch(() => {});
    throw error;
  });

  const closed = new AbortController();
  const target = { url: address.origin, token: key, patience: PATIENCE, signal: closed.signal };
  const read = (reply: Response) => reply.json() as Promise<boolean>;
  // miniflare's own proxies block this thread while they wait, and the watchdog with it.
  const control = (body: Control) => request(target, CONTROL_PATH, { method: 'POST', body, repeatable: true }, read);
  const complain = (error: unknown) => closed.signal.aborted || log(`The restart failed: ${messageOf(error)}`);
  let edits: Edits = { files: [...sources.files], toolNames: sources.tools.names, problems: [], awaitsRestart: false };

  async function keepAlive() {
    for (;;) {
      const how = await watchdog.untilLost(workerd, target.url, closed.signal);
      const tools = watchdog.blame(how);
      log(`The local server ${how}${tools.length ? ` while running ${tools.join(', ')}` : ''}. Restarting it.`);
      const next = await configure({
        sources: { ...sources, files: new Map(edits.files) },
        port: Number(address.port),
        binding: { key, stuck: watchdog.stuck },
      });
      await launching(() => miniflare.setOptions(next));
      // Not awaited, as the Worker may freeze again first.
      control({ type: 'edit', ...edits }).catch(complain);
    }
  }
  keepAlive().catch(complain);

  return {
    url: target.url,
    miniflare,
    tick: (time) => control({ type: 'tick', time }),
    async edit(next) {
      if (isDeepStrictEqual(next, edits)) return false;
      await control({ type: 'edit', ...next });
      edits = next;
      return true;
    },
    stopIfIdle: () => control({ type: 'stop if idle' }),
    close: () => (closed.abort(), miniflare.dispose()),
  };
}
