import { existsSync, readFileSync } from 'node:fs';

const CHILDREN = `/proc/self/task/${process.pid}/children`;
const TICKS_A_SECOND = 100;

/** The fields of a process's `stat`, counted from its state. */
const statOf = (pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').map(Number);

/** CPU seconds of workerd and of the commands that have ended, without the stand-ins'. NaN except on Linux. */
export function cpuSeconds() {
  if (!existsSync(CHILDREN)) return NaN;
  const running = readFileSync(CHILDREN, 'utf8').match(/\d+/g) ?? [];
  const ticks = [...running.flatMap((pid) => statOf(pid).slice(11, 13)), ...statOf('self').slice(13, 15)];
  return ticks.reduce((sum, some) => sum + some) / TICKS_A_SECOND;
}
