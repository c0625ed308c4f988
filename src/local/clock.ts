import type { Miniflare } from 'miniflare';

const MINUTE = 60_000;

/** Does what Cloudflare's cron trigger does, which workerd does not by itself. */
export async function fireTrigger(miniflare: Miniflare, time: number): Promise<void> {
  const worker = await miniflare.getWorker();
  const { outcome } = await worker.scheduled({ scheduledTime: new Date(time) });
  if (outcome !== 'ok') throw new Error(`The cron trigger ended with: ${outcome}`);
}

/** Timers may fire a little early, so it aims just past the minute. */
export function eachMinute(act: () => void): void {
  const wait = MINUTE - (Date.now() % MINUTE) + 100;
  setTimeout(() => (act(), eachMinute(act)), wait).unref();
}
