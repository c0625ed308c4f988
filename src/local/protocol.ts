// One background process, the host, holds a state. Commands are its guests, and speak JSON lines over a local socket.
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { FaultCode } from '../errors.ts';

export interface Setup {
  agents: string;
  vars: Record<string, string>;
  rehearse: boolean;
  port?: number;
}

/** A guest that only looks and steers takes the server as it finds it; the others need their own files and settings. */
export type Role = 'look' | 'run' | 'dev';

export type GuestMessage =
  | { type: 'join'; role: Role; setup: Setup }
  /** This run is to go on when every guest has gone. */
  | { type: 'keep'; id: string }
  /** A guest that goes without a word was killed or stopped, and leaves nothing working on its behalf. */
  | { type: 'leave' };

export type HostMessage =
  /** Sent on admission, and again after each restart. */
  | { type: 'ready'; url: string; token: string }
  | { type: 'refused'; message: string; code: FaultCode }
  | { type: 'notice' | 'log'; text: string }
  | { type: 'staying'; runs: string[] };

/** Holds `{address, pid}` of the host. */
export const addressFile = (state: string) => join(state, 'host.json');
/** Holds the path of the agents folder that was last served. */
export const folderFile = (state: string) => join(state, 'agents-folder');
export const logFile = (state: string) => join(state, 'host.log');

/** Hands each incoming message to `receive`, and gives the function that sends one. */
export function converse<In, Out>(socket: Socket, receive: (message: In) => void) {
  // A broken socket also closes, which is what both sides act on.
  socket.on('error', () => {});
  createInterface({ input: socket })
    .on('error', () => {})
    .on('line', (line) => receive(JSON.parse(line) as In));
  return (message: Out) => void socket.write(`${JSON.stringify(message)}\n`);
}
