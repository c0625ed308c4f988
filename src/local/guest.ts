import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Target } from '../client/http.ts';
import { Fault } from '../errors.ts';
import { pause } from '../waiting.ts';
import {
  addressFile,
  converse,
  type GuestMessage,
  type HostMessage,
  logFile,
  type Role,
  type Setup,
} from './protocol.ts';
import { dismissSpareHost, takeHost } from './spare.ts';

const PATIENCE = 30_000;

export interface Visit {
  /** Follows the server through restarts; its signal aborts if the host is lost. */
  target: Target & { signal: AbortSignal };
  /** Has the host load the agent files again if they have changed. */
  refresh: () => void;
  keep(id: string): void;
  /** Gives the runs for which the server stays up in the background. */
  leave(): Promise<string[]>;
}

interface Request {
  role: Role;
  setup: Setup;
  hear: (message: HostMessage) => void;
}

async function dial(state: string): Promise<Socket | null> {
  try {
    const socket = connect((JSON.parse(readFileSync(addressFile(state), 'utf8')) as { address: string }).address);
    await once(socket, 'connect');
    return socket;
  } catch {
    return null;
  }
}

/** Ends when the new host listens, or has given way to another. */
async function startHost(state: string) {
  const host = takeHost();
  host.send(state);
  const [failed] = await Promise.race([once(host, 'exit'), once(host, 'message').then(() => [0])]);
  if (failed !== 0) throw new Fault(`The local server could not start. See ${logFile(state)}.`, 'unavailable');
  if (host.connected) host.disconnect();
  host.unref();
}

/** Gives null if the host was already on its way out. */
function enter(socket: Socket, state: string, { role, setup, hear }: Request): Promise<Visit | null> {
  const { promise, resolve, reject } = Promise.withResolvers<Visit | null>();
  const lost = new AbortController();
  const closed = new Promise((done) => socket.once('close', done));
  let staying: string[] = [];
  const visit: Visit = {
    target: { url: '', token: '', patience: PATIENCE, signal: lost.signal },
    refresh: () => send({ type: 'join', role, setup }),
    keep: (id) => send({ type: 'keep', id }),
    async leave() {
      send({ type: 'leave' });
      await closed;
      return staying;
    },
  };
  const send = converse<HostMessage, GuestMessage>(socket, (message) => {
    if (message.type === 'ready') {
      Object.assign(visit.target, { url: message.url, token: message.token });
      resolve(visit);
    } else if (message.type === 'refused') {
      lost.abort(new Fault(message.message, message.code));
      reject(lost.signal.reason);
      socket.destroy();
    } else if (message.type === 'staying') staying = message.runs;
    hear(message);
  });
  socket.once('close', () => {
    const remedy = `Its runs are kept, and go on when a command next opens ${state}.`;
    lost.abort(new Fault(`The local server stopped. ${remedy}`, 'unavailable'));
    resolve(null);
  });
  visit.refresh();
  return promise;
}

/** Joins the server that holds `state`, starting it if there is none. */
export async function visitHost(state: string, request: Request): Promise<Visit> {
  if (mkdirSync(state, { recursive: true, mode: 0o700 })) writeFileSync(join(state, '.gitignore'), '*\n');
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await pause(50)) {
    const socket = (await dial(state)) ?? (await startHost(state).then(() => dial(state)));
    dismissSpareHost();
    const visit = socket && (await enter(socket, state, request));
    if (visit) return visit;
  }
  throw new Fault(`The server that holds ${state} does not answer. See ${logFile(state)}.`, 'unavailable');
}
