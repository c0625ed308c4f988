import type { ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type * as Runtime from 'miniflare';
import { request } from '../client/http.ts';
import { Fault, messageOf } from '../errors.ts';
import { readBindings } from './bindings.ts';
import { tryLock } from './lock.ts';
import { modulesOf, readSources, sound, type Sources } from './modules.ts';
import { networkPolicy } from './network.ts';
import { withoutOrphans } from './orphans.ts';
import { runtime } from './runtime.ts';
import { Watchdog } from './watchdog.ts';
import { type Control, CONTROL_PATH, type Edits, type LocalBinding } from './worker/protocol.ts';

const CONTROL_PATIENCE = 30_000;

type Web = (request: Request) => Response | Promise<Response>;

export interface LocalOptions {
  /** The folder of agent files. */
  agents: string;
  /** What was read from it, if that is at hand. */
  sources?: Sources;
  /** Where runs are kept; without it, a temporary folder that `close` removes. */
  state?: string;
  port?: number;
  /** The Worker's settings and secrets. */
  vars?: Record<string, string>;
  /** Answers every `WebFetch` in the network's place. */
  web?: Web;
  /** Takes what the Worker logs. */
  log?: (line: string) => void;
  /** A folder with another built Worker, whose entry is worker.js. */
  worker?: string;
  /** Opens workerd's inspector on loopback, at `miniflare.getInspectorURL()`. */
  inspect?: boolean;
}

export interface Local {
  url: string;
  token: string;
  miniflare: Runtime.Miniflare;
  /** Does what Cloudflare's cron trigger does, which workerd does not by itself. */
  tick: (time: number) => Promise<void>;
  /** Hands the running Worker edited files, and says whether they were news to it. */
  edit: (edits: Edits) => Promise<boolean>;
  /** True once no call is in flight. From then on none begins, so that the server may be closed. */
  stopIfIdle: () => Promise<boolean>;
  close: () => Promise<void>;
}

/** miniflare has its own Request and Response classes, which the global ones do not accept. */
const serve = (web: Web) => async (incoming: Runtime.Request) => {
  const { url, method, signal } = incoming;
  const body = incoming.body && (await incoming.arrayBuffer());
  const response = await web(new Request(url, { method, headers: [...incoming.headers], body, signal } as RequestInit));
  return new runtime.Response(response.body as never, { status: response.status, headers: [...response.headers] });
};

type Resolved = LocalOptions & Required<Pick<LocalOptions, 'sources' | 'state' | 'vars' | 'log'>>;

async function configure(options: Resolved, local: LocalBinding) {
  const { agents, sources, state, port = 0, vars, web, log } = options;
  const described = readBindings();
  const settings = { ...described.bindings, ...vars };
  return runtime.convertV4MiniflareOptions({
    ...described,
    host: '127.0.0.1',
    port,
    inspectorPort: options.inspect ? 0 : undefined,
    cf: false,
    logRequests: false,
    handleStructuredLogs: ({ message }: { message: string }) => log(message),
    resourcePersistencePath: state,
    modules: modulesOf(sources),
    modulesRoot: resolve(agents),
    rootPath: resolve(agents),
    bindings: { ...settings, EDAHA_LOCAL: local as unknown as Runtime.Json },
    serviceBindings: { WEB: web ? serve(web) : { network: await networkPolicy(settings.EDAHA_ALLOW_HOSTS) } },
  });
}

const newToken = () => randomBytes(24).toString('base64url');

const editsIn = ({ files, tools }: Sources): Edits => ({
  files: [...files],
  toolNames: tools.names,
  problems: [],
  awaitsRestart: false,
});

/** Starts workerd, and starts it again whenever it freezes or crashes, until `signal` aborts. */
async function supervise(options: Resolved, signal: AbortSignal, made: (miniflare: Runtime.Miniflare) => void) {
  const { sources, state, vars } = options;
  const watchdog = new Watchdog(state, sources.tools.code, vars.EDAHA_STUCK_SECONDS);
  const key = newToken();
  const log = (line: string) => void (watchdog.hears(line) || options.log(line));
  const configured = (changes?: Partial<Resolved>) =>
    configure({ ...options, log, ...changes }, { key, stuck: watchdog.stuck });
  let workerd!: ChildProcess;
  const launch = <Value>(start: () => Value) => withoutOrphans(start, (child) => (workerd = child));

  const first = await configured();
  const miniflare = launch(() => new runtime.Miniflare(first));
  made(miniflare);
  const { origin: url, port } = await miniflare.ready;
  // miniflare's own proxies block this thread while they wait, and the watchdog with it.
  const target = { url, token: key, patience: CONTROL_PATIENCE, signal };
  const control = (body: Control) =>
    request(
      target,
      CONTROL_PATH,
      { method: 'POST', body, repeatable: true },
      (reply) => reply.json() as Promise<boolean>,
    );
  let edits = editsIn(sources);

  async function keepAlive() {
    for (;;) {
      const how = await watchdog.untilLost(workerd, url, signal);
      const tools = watchdog.blame(how);
      options.log(`The local server ${how}${tools.length ? ` while running ${tools.join(', ')}` : ''}. Restarting it.`);
      const next = await configured({ port: Number(port), sources: { ...sources, files: new Map(edits.files) } });
      await launch(() => miniflare.setOptions(next));
      // Not awaited, as the Worker may freeze again first.
      control({ type: 'edit', ...edits }).catch(complain);
    }
  }
  const complain = (error: unknown) => signal.aborted || options.log(`The restart failed: ${messageOf(error)}`);
  keepAlive().catch(complain);

  return {
    url,
    miniflare,
    tick: async (time: number) => void (await control({ type: 'tick', time })),
    async edit(next: Edits) {
      if (isDeepStrictEqual(next, edits)) return false;
      await control({ type: 'edit', ...next });
      edits = next;
      return true;
    },
    stopIfIdle: () => control({ type: 'stop if idle' }),
  };
}

/** Runs the built Worker on workerd, on loopback, with real Durable Objects, queues and R2. */
export async function startLocal(options: LocalOptions): Promise<Local> {
  const { agents, worker, log = console.error } = options;
  const state = resolve(options.state ?? mkdtempSync(join(tmpdir(), 'edaha-')));
  mkdirSync(state, { recursive: true, mode: 0o700 });
  const unlock = tryLock(join(state, 'state.lock'));
  if (!unlock) throw new Fault(`Another server has the state in ${state} open.`, 'conflict');

  const token = options.vars?.EDAHA_TOKEN || newToken();
  const closed = new AbortController();
  let miniflare: Runtime.Miniflare | undefined;
  let closing: Promise<void> | undefined;
  const release = () => {
    unlock();
    if (!options.state) rmSync(state, { recursive: true, force: true });
  };
  const close = () => (closed.abort(), (closing ??= Promise.resolve(miniflare?.dispose()).finally(release)));

  try {
    const sources = sound(options.sources ?? (await readSources(agents, worker)), agents);
    const resolved = { ...options, sources, state, log, vars: { ...options.vars, EDAHA_TOKEN: token } };
    return { ...(await supervise(resolved, closed.signal, (made) => (miniflare = made))), token, close };
  } catch (error) {
    // After a failed start, `dispose` cleans up and then throws the same error again.
    await close().catch(() => {});
    if ((error as { code?: string }).code !== 'ERR_ADDRESS_IN_USE') throw error;
    throw new Fault(`Port ${options.port} is in use. Choose another with --port.`, 'conflict');
  }
}
