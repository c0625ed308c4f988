const MINUTE = 60_000;

/** Timers may fire a little early, so it aims just past the minute. */
export function eachMinute(act: () => void): void {
  const wait = MINUTE - (Date.now() % MINUTE) + 100;
  setTimeout(() => (act(), eachMinute(act)), wait).unref();
}
