// Where a command's runs are: on a deployment, or in a state folder on this machine.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Target } from '../client/http.ts';
import { type Client, createClient } from '../client/index.ts';
import { Fault, isFault } from '../errors.ts';
import { count } from '../format.ts';
import { hashOf } from '../hash.ts';
import { fullDisk, isDiskFull, saysDiskIsFull } from '../local/disk.ts';
import { type Visit, visitHost } from '../local/guest.ts';
import { folderFile, type HostMessage, type Role } from '../local/protocol.ts';
import type { Values } from './command.ts';
import { refuseLeaks } from './leaks.ts';
import type { PLACE } from './options.ts';
import { tell } from './output.ts';
import { isAgentsFolder, projectFolder, readSettings } from './settings.ts';

export type Place = Values<typeof PLACE>;

export interface Session {
  client: Client;
  /** Lets a run go on after this command has ended. */
  keep: (id: string) => void;
  /** An edaha command line aimed at the same place, for a person to type next. */
  hint: (words: string) => string;
  /** Where this machine keeps what it knows of saved files, whatever the runs' place. */
  state: string;
  /** The agents folder whose rules hold on this machine for a run's files. */
  rulesFolder: (id: string) => string;
}

const stateOf = ({ state = '.edaha', rehearse }: Pick<Place, 'state' | 'rehearse'>) =>
  resolve(state, rehearse ? 'rehearsal' : '');

function folderNamedIn(file: string) {
  const folder = existsSync(file) ? readFileSync(file, 'utf8') : '';
  return isAgentsFolder(folder) ? folder : undefined;
}

/** By default, the folder that the state last served. */
export const folderOf = (place: Place) => projectFolder(place.agents ?? folderNamedIn(folderFile(stateOf(place))));

const folderRecord = (place: Place, id: string) => join(stateOf(place), 'folders', hashOf(id));

/** So that `resume` needs no --agents, whatever has been run since. */
export function rememberFolder(place: Place, id: string, folder: string) {
  mkdirSync(dirname(folderRecord(place, id)), { recursive: true });
  writeFileSync(folderRecord(place, id), folder);
}

export const forgetFolder = (place: Place, id: string) => rmSync(folderRecord(place, id), { force: true });

/** The place, with the agents folder that a run on this machine began with, unless another is given. */
export const placeOfRun = (place: Place, id: string): Place =>
  place.url ? place : { ...place, agents: place.agents ?? folderNamedIn(folderRecord(place, id)) };

export function deploymentOf(place: Place): Target {
  const local = (['agents', 'state', 'rehearse'] as const).find((flag) => place[flag]);
  if (local) throw new Fault(`--${local} is for runs on this machine, and cannot go with --url.`);
  const url = URL.parse(place.url!);
  const onLoopback = url?.protocol === 'http:' && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  if (!url || (url.protocol !== 'https:' && !onLoopback)) {
    throw new Fault(`--url takes an https:// address, or http:// on this machine, not "${place.url}".`);
  }
  const token = readSettings().EDAHA_TOKEN;
  if (!token) throw new Fault("--url needs the deployment's token in EDAHA_TOKEN.");
  return { url: url.origin + url.pathname, token, patience: 5000 };
}

/** A server that fails for want of space cannot always say so. */
const blameDisk = (state: string) => (error: unknown) => {
  throw (!isFault(error) || error.code === 'unavailable') && isDiskFull(state) ? fullDisk(state) : error;
};

export async function visit(
  place: Place,
  role: Role,
  port?: number,
  hear?: (message: HostMessage) => void,
): Promise<Visit> {
  const state = stateOf(place);
  const rehearse = place.rehearse ?? false;
  // A rehearsal gets no secrets, so it can neither pay nor post.
  const vars = Object.fromEntries(
    Object.entries(readSettings()).filter(([name]) => !rehearse || name.startsWith('EDAHA_')),
  );
  const agents = folderOf(place);
  // Even a command that only looks may start the server, and with it unfinished runs.
  if (!rehearse) await refuseLeaks(vars, agents);
  let isFull = false;
  function tellOfDisk() {
    if (!isFull) tell(`edaha: ${fullDisk(state).message}`);
    isFull = true;
    // Leaving without a word stops the server, which would pay for calls that it cannot record.
    if (role === 'run') process.exit(1);
  }
  return visitHost(state, {
    role,
    setup: { agents, vars, rehearse, port },
    hear(message) {
      if (message.type === 'log' && saysDiskIsFull(message.text)) tellOfDisk();
      else if (message.type === 'notice') tell(message.text);
      else hear?.(message);
    },
  }).catch(blameDisk(state));
}

export const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export async function withSession<T>(place: Place, role: Role, work: (session: Session) => Promise<T>): Promise<T> {
  const flags = (['url', 'state'] as const).map((flag) => (place[flag] ? ` --${flag} ${quoted(place[flag])}` : ''));
  const hint = (words: string) => `edaha ${words}${flags.join('')}${place.rehearse ? ' --rehearse' : ''}`;
  const state = stateOf({ state: place.state });
  const rulesFolder = (id: string) => (place.url ? projectFolder() : folderOf(placeOfRun(place, id)));
  const here = { hint, state, rulesFolder };
  if (place.url) return work({ ...here, client: createClient(deploymentOf(place)), keep: () => {} });

  const local = await visit(place, role);
  const kept = new Set<string>();
  const keep = (id: string) => (kept.add(id), local.keep(id));
  try {
    return await work({ ...here, client: createClient(local.target), keep }).catch(blameDisk(stateOf(place)));
  } finally {
    const others = (await local.leave()).filter((id) => !kept.has(id));
    if (others.length > 0)
      tell(`Going on in the background: ${count(others.length, 'run')}. See \`${hint('runs --active')}\`.`);
  }
}
