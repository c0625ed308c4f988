import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

const TICKS_A_SECOND = 100;

const outputOf = async (program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args, { windowsHide: true })).stdout.trim();

/** The CPU time that another process has used. */
export async function cpuSecondsOf(pid: number): Promise<number> {
  if (process.platform === 'linux') {
    const [user, system] = (await readFile(`/proc/${pid}/stat`, 'utf8')).split(') ').at(-1)!.split(' ').slice(11);
    return (Number(user) + Number(system)) / TICKS_A_SECOND;
  }
  if (process.platform === 'win32')
    return Number(await outputOf('powershell', '-NoProfile', '-Command', `[int](Get-Process -Id ${pid}).CPU`));
  const clock = await outputOf('ps', '-o', 'time=', '-p', String(pid));
  return clock.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0);
}
