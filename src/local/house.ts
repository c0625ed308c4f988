import type { Socket } from 'node:net';
import pLimit from 'p-limit';
import { Fault, isFault, messageOf } from '../errors.ts';
import type { Problem } from '../library/definition.ts';
import { pause } from '../waiting.ts';
import { changeFor, describeLoaded, type Loaded } from './admission.ts';
import { eachMinute } from './clock.ts';
import { readSources, sound, type Sources } from './modules.ts';
import { converse, type GuestMessage, type HostMessage, type Role, type Setup } from './protocol.ts';
import { RESTART_NOTICE, type Server, startServer } from './server.ts';

const LOOK_INTERVAL = 250;
const FIRST_GUEST_TIMEOUT = 10_000;
const ELSEWHERE = 'Use --state DIR to work beside it.';

interface Guest {
  send(message: HostMessage): void;
  /** Set once it is admitted. */
  role?: Role;
}

/** `dev` outlives broken tools and a file that cannot be read. The running code stays, and their errors stop new runs. */
async function sourcesForDev({ agents, sources: running }: Loaded): Promise<Sources> {
  const withErrors = (problems: Problem[]) => ({ ...running, tools: { ...running.tools, problems } });
  try {
    const sources = await readSources(agents);
    const { problems } = sources.tools;
    return problems.length ? { ...withErrors(problems), files: sources.files } : sources;
  } catch (error) {
    return withErrors([{ file: '.', line: 1, severity: 'error', message: messageOf(error) }]);
  }
}

/** Keeps one server up for as long as a guest or a kept run needs it, then ends the process. Gives the doorkeeper. */
export function openHouse(state: string) {
  const guests = new Set<Guest>();
  const inTurn = pLimit(1);
  let kept: string[] = [];
  let server: Server | undefined;
  /** What the server restarts with once it is idle, whether or not the guest who asked is still here. */
  let awaited: Loaded | undefined;
  let nextLook = setTimeout(() => void inTurn(closeIfIdle), FIRST_GUEST_TIMEOUT);

  const admitted = () => [...guests].filter((guest) => guest.role);
  const ready = ({ url, token }: Server) => ({ type: 'ready', url, token }) as const;

  function log(text: string) {
    console.error(text);
    for (const guest of admitted()) guest.send({ type: 'log', text });
  }

  /** Schedules fire only while `dev` is here: a one-off command must start nothing that it was not asked to. */
  function tick() {
    const fire = () => (admitted().some(({ role }) => role === 'dev') ? server?.tick() : undefined);
    inTurn(fire).catch((error: unknown) => log(messageOf(error)));
  }
  eachMinute(tick);

  /** When the new setup does not start, as on a taken port, the old one comes back for those who were using it. */
  async function load(setup: Loaded) {
    const previous = server;
    server = undefined;
    awaited = undefined;
    await previous?.close();
    try {
      server = await startServer(state, setup, log);
    } catch (error) {
      if (previous) server = await startServer(state, previous.loaded, log);
      throw error;
    } finally {
      if (server) for (const guest of admitted()) guest.send(ready(server));
    }
  }

  async function restartIfIdle() {
    if (awaited && (await server?.stopIfIdle())) await load(awaited);
  }
  const look = () => inTurn(restartIfIdle).catch((error: unknown) => log(messageOf(error)));
  setInterval(() => awaited && inTurn.activeCount === 0 && void look(), LOOK_INTERVAL).unref();

  /** Makes the server fit the guest, or says what it is waiting for. */
  async function prepare(guest: Guest, role: Role, setup: Setup): Promise<string | void> {
    if (server && role === 'look') return;
    const { agents } = setup;
    const sources =
      server && guest.role ? await sourcesForDev(server.loaded) : sound(await readSources(agents), agents);
    const wanted = { ...setup, sources };
    if (!server) return load(wanted);

    const { loaded } = server;
    const others = admitted().filter((other) => other !== guest);
    const besideDev = others.some((other) => other.role === 'dev');
    const change = changeFor(role, wanted, loaded, besideDev);
    if (besideDev && change !== 'none' && change !== 'code') {
      throw new Fault(`\`edaha dev\` holds ${state} with ${describeLoaded(change, loaded)}. ${ELSEWHERE}`, 'conflict');
    }
    if (change === 'folder' || change === 'settings') {
      const working = (await server.activeRuns()).some((run) => run.status === 'running');
      if (!working && !others.some((other) => other.role === 'run')) return load(wanted);
      return `Waiting for the runs in ${state} to end, as they use ${describeLoaded(change, loaded)}. ${ELSEWHERE}`;
    }

    awaited = change === 'none' ? undefined : { ...wanted, vars: loaded.vars, port: wanted.port || loaded.port };
    const isNews = await server.edit(sources, awaited !== undefined);
    if (isNews && !awaited && !sources.tools.problems.length)
      for (const one of admitted()) one.send({ type: 'log', text: 'Loaded the changed agent files.' });
    await restartIfIdle();
    return awaited && RESTART_NOTICE;
  }

  async function admit(guest: Guest, role: Role, setup: Setup) {
    let told: string | undefined;
    while (guests.has(guest)) {
      const wait = await inTurn(async () => {
        const reason = await prepare(guest, role, setup);
        if (reason || guest.role) return reason;
        guest.role = role;
        return guest.send(ready(server!));
      });
      if (!wait) return role === 'dev' ? tick() : undefined;
      if (wait !== told) guest.send({ type: 'notice', text: (told = wait) });
      await pause(LOOK_INTERVAL);
    }
  }

  function refuse(guest: Guest, error: unknown) {
    // `dev` outlives a restart that failed, as the old server is back.
    if (guest.role && server) return guest.send({ type: 'notice', text: messageOf(error) });
    guest.send({ type: 'refused', message: messageOf(error), code: isFault(error) ? error.code : 'unavailable' });
  }

  async function closeIfIdle() {
    clearTimeout(nextLook);
    if (guests.size > 0) return;
    kept = (await server?.unfinished(kept)) ?? [];
    if (guests.size > 0 || kept.length > 0) {
      nextLook = setTimeout(() => void inTurn(closeIfIdle), 1000);
      return;
    }
    await server?.close();
    process.exit(0);
  }

  /** The last to leave in good order hands over whatever is still going, such as runs woken after a crash. */
  async function seeOff(guest: Guest) {
    guests.delete(guest);
    if (guests.size > 0) return;
    const active = (await server?.activeRuns().catch(() => [])) ?? [];
    kept = [...new Set([...kept, ...active.map((run) => run.id)])];
    await closeIfIdle();
    guest.send({ type: 'staying', runs: kept });
  }

  return (socket: Socket) => {
    const guest: Guest = {
      send: converse<GuestMessage, HostMessage>(socket, (message) => {
        if (message.type === 'join') admit(guest, message.role, message.setup).catch((error) => refuse(guest, error));
        else if (message.type === 'keep') void inTurn(() => kept.push(message.id));
        else void inTurn(() => seeOff(guest)).finally(() => socket.end());
      }),
    };
    guests.add(guest);
    socket.once('close', () => guests.delete(guest) && void inTurn(closeIfIdle));
  };
}
