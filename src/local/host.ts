// The entry of the process that holds a state. It is apart from every command, so that none takes it down with it.
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { enableCompileCache } from 'node:module';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { format } from 'node:util';
import { tryLock } from './lock.ts';
import { addressFile, logFile } from './protocol.ts';

enableCompileCache();
const told = once(process, 'message') as Promise<[state: string]>;
const loading = import('./house.ts');
const [state] = await told;

const logged = openSync(logFile(state), 'a');
function log(...parts: unknown[]) {
  try {
    appendFileSync(logged, `${format(...parts)}\n`);
  } catch {
    // A full disk must not stop the server from saying so.
  }
}
process.on('uncaughtExceptionMonitor', (error) => log(error));
console.error = log;

const unlock = tryLock(join(state, 'host.lock'));
if (!unlock) process.exit(0);
const { openHouse } = await loading;

// A folder that only this user can enter, on a path short enough for a socket.
const folder = mkdtempSync(join(tmpdir(), 'edaha-host-'));
const address = process.platform === 'win32' ? `\\\\.\\pipe\\${basename(folder)}` : join(folder, 'socket');
process.once('exit', () => {
  rmSync(folder, { recursive: true, force: true });
  rmSync(addressFile(state), { force: true });
  unlock();
});

await once(createServer(openHouse(state)).listen(address), 'listening');
writeFileSync(addressFile(state), JSON.stringify({ address, pid: process.pid }));
process.send?.('listening');
