import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type * as Runtime from 'miniflare';
import { Fault } from '../errors.ts';
import { readBindings } from './bindings.ts';
import { watchDisk } from './disk.ts';
import { tryLock } from './lock.ts';
import { modulesOf, readSources, sound, type Sources } from './modules.ts';
import { networkPolicy } from './network.ts';
import { runtime } from './runtime.ts';
import { type Launch, supervise, type Supervised } from './supervisor.ts';
import { Watchdog } from './watchdog.ts';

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

export type Local = Supervised & { token: string };

/** miniflare has its own Request and Response classes, which the global ones do not accept. */
const serve = (web: Web) => async (request: Runtime.Request) => {
  const { url, method, signal } = request;
  const body = request.body && (await request.arrayBuffer());
  const response = await web(new Request(url, { method, headers: [...request.headers], body, signal } as RequestInit));
  return new runtime.Response(response.body as never, { status: response.status, headers: [...response.headers] });
};

type Resolved = LocalOptions & Required<Pick<LocalOptions, 'state' | 'vars' | 'log'>>;

async function configure({ agents, state, vars, web, log, inspect }: Resolved, { sources, port, binding }: Launch) {
  const disk = watchDisk(state);
  const described = readBindings();
  const settings = { ...described.bindings, ...vars };
  return runtime.convertV4MiniflareOptions({
    ...described,
    host: '127.0.0.1',
    port,
    inspectorPort: inspect ? 0 : undefined,
    cf: false,
    logRequests: false,
    handleStructuredLogs: ({ message }: { message: string }) => (disk.hear(message), log(message)),
    resourcePersistencePath: state,
    modules: modulesOf(sources),
    modulesRoot: resolve(agents),
    rootPath: resolve(agents),
    bindings: { ...settings, EDAHA_LOCAL: binding as unknown as Runtime.Json },
    serviceBindings: {
      EDAHA_DISK: serve(disk.answer),
      WEB: web ? serve(web) : { network: await networkPolicy(settings.EDAHA_ALLOW_HOSTS) },
    },
  });
}

/** Runs the built Worker on workerd, on loopback, with real Durable Objects, queues and R2. */
export async function startLocal(options: LocalOptions): Promise<Local> {
  const { agents, worker, port = 0, vars = {}, log = console.error } = options;
  const state = resolve(options.state ?? mkdtempSync(join(tmpdir(), 'edaha-')));
  mkdirSync(state, { recursive: true, mode: 0o700 });
  const unlock = tryLock(join(state, 'state.lock'));
  if (!unlock) throw new Fault(`Another server has the state in ${state} open.`, 'conflict');

  const token = vars.EDAHA_TOKEN || randomBytes(24).toString('base64url');
  const release = () => {
    unlock();
    if (!options.state) rmSync(state, { recursive: true, force: true });
  };

  try {
    const sources = sound(options.sources ?? (await readSources(agents, { worker })), agents);
    const watchdog = new Watchdog(state, sources.tools.code, vars.EDAHA_STUCK_SECONDS);
    const hear = (line: string) => watchdog.hears(line) || log(line);
    const resolved = { ...options, state, log: hear, vars: { ...vars, EDAHA_TOKEN: token } };
    const server = await supervise({
      sources,
      port,
      watchdog,
      log,
      configure: (launch) => configure(resolved, launch),
    });
    let closing: Promise<void> | undefined;
    return { ...server, token, close: () => (closing ??= server.close().finally(release)) };
  } catch (error) {
    release();
    if ((error as { code?: string }).code !== 'ERR_ADDRESS_IN_USE') throw error;
    throw new Fault(`Port ${port} is in use. Choose another with --port.`, 'conflict');
  }
}
