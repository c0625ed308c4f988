// The entry of the process that holds a state. It is apart from every command, so that none takes it down with it.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { enableCompileCache } from 'node:module';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { tryLock } from './lock.ts';
import { addressFile } from './protocol.ts';

const state = process.argv[2]!;
const unlock = tryLock(join(state, 'host.lock'));
if (!unlock) process.exit(0);

enableCompileCache();
const { openHouse } = await import('./house.ts');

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
