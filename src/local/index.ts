import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type * as Runtime from 'miniflare';
import { Fault } from '../errors.ts';
import { readBindings } from './bindings.ts';
import { tryLock } from './lock.ts';
import { readModules } from './modules.ts';
import { networkPolicy } from './network.ts';
import { preventOrphans } from './orphans.ts';
import { runtime } from './runtime.ts';

type Web = (request: Request) => Response | Promise<Response>;

export interface LocalOptions {
  /** The folder of agent files. */
  agents: string;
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
  close: () => Promise<void>;
}

/** miniflare has its own Request and Response classes, which the global ones do not accept. */
const serve = (web: Web) => async (request: Runtime.Request) => {
  const { url, method, signal } = request;
  const body = request.body && (await request.arrayBuffer());
  const response = await web(new Request(url, { method, headers: [...request.headers], body, signal } as RequestInit));
  return new runtime.Response(response.body as never, { status: response.status, headers: [...response.headers] });
};

async function configure(options: LocalOptions, state: string, token: string) {
  const { agents, port = 0, vars = {}, web, log = console.error, worker } = options;
  const described = readBindings();
  const settings: Record<string, string> = { ...described.bindings, ...vars, EDAHA_TOKEN: token };
  return runtime.convertV4MiniflareOptions({
    ...described,
    host: '127.0.0.1',
    port,
    inspectorPort: options.inspect ? 0 : undefined,
    cf: false,
    logRequests: false,
    handleStructuredLogs: ({ message }: { message: string }) => log(message),
    resourcePersistencePath: state,
    modules: await readModules(agents, worker),
    modulesRoot: resolve(agents),
    rootPath: resolve(agents),
    bindings: settings,
    serviceBindings: { WEB: web ? serve(web) : { network: await networkPolicy(settings.EDAHA_ALLOW_HOSTS) } },
  });
}

/** Runs the built Worker on workerd, on loopback, with real Durable Objects, queues and R2. */
export async function startLocal(options: LocalOptions): Promise<Local> {
  const state = resolve(options.state ?? mkdtempSync(join(tmpdir(), 'edaha-')));
  mkdirSync(state, { recursive: true, mode: 0o700 });
  const unlock = tryLock(join(state, 'state.lock'));
  if (!unlock) throw new Fault(`Another server has the state in ${state} open.`, 'conflict');

  const token = options.vars?.EDAHA_TOKEN || randomBytes(24).toString('base64url');
  let miniflare: Runtime.Miniflare | undefined;
  let closing: Promise<void> | undefined;
  const release = () => {
    unlock();
    if (!options.state) rmSync(state, { recursive: true, force: true });
  };
  const close = () => (closing ??= Promise.resolve(miniflare?.dispose()).finally(release));

  try {
    preventOrphans();
    miniflare = new runtime.Miniflare(await configure(options, state, token));
    return { url: (await miniflare.ready).origin, token, miniflare, close };
  } catch (error) {
    // After a failed start, `dispose` cleans up and then throws the same error again.
    await close().catch(() => {});
    if ((error as { code?: string }).code !== 'ERR_ADDRESS_IN_USE') throw error;
    throw new Fault(`Port ${options.port} is in use. Choose another with --port.`, 'conflict');
  }
}
