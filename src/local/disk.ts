// A full disk. workerd names it only in its log, and gives the Worker a bare "internal error".
import { existsSync, statfsSync } from 'node:fs';
import { Fault } from '../errors.ts';

/** Less than it takes to start a run. */
const LEAST_FREE = 256 * 1024;
/** For how long a write that failed explains other failures. A large one frees its space again as it fails. */
const RECENT_MS = 15_000;

export const saysDiskIsFull = (line: string) =>
  /^(e = workerd|NOSENTRY).*(SQLITE_FULL|No space left on device|quota exceeded)/i.test(line);

export function isDiskFull(state: string): boolean {
  if (!existsSync(state)) return false;
  const { blocks, bavail, bsize } = statfsSync(state);
  return blocks > 0 && bavail * bsize < LEAST_FREE;
}

export const fullDisk = (state: string) =>
  new Fault(
    `The disk that holds ${state} is full. Make room: the runs are kept, and unfinished ones then go on.`,
    'unavailable',
  );

/** `hear` takes workerd's log. `answer` is a service for the Worker, and gives the cause if the disk is full. */
export function watchDisk(state: string) {
  let failedAt = -Infinity;
  return {
    hear(line: string) {
      if (saysDiskIsFull(line)) failedAt = Date.now();
    },
    answer: () => new Response(Date.now() - failedAt < RECENT_MS || isDiskFull(state) ? fullDisk(state).message : ''),
  };
}
