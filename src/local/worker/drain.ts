// Lets a local Worker be restarted with no call in flight. Locally all objects share one isolate, and so this state.

/** A run that is between two steps, or about to send its report, is not idle. */
const IDLE_MS = 400;

const inFlight = new Set<{ run: string | null }>();
let idleSince = 0;
/** While a restart is awaited, the only runs that may begin steps. */
let allowed: Set<string | null> | undefined;

/** Work that a restart would cut off. */
export async function uninterrupted<Value>(run: string | null, work: () => Promise<Value>): Promise<Value> {
  const piece = { run };
  inFlight.add(piece);
  try {
    return await work();
  } finally {
    inFlight.delete(piece);
    idleSince = Date.now();
  }
}

/** Steps that are held back stay queued in their run, which sends them again. */
export const unlessHeld = async (run: string, steps: () => Promise<void>): Promise<void> =>
  allowed?.has(run) === false ? undefined : uninterrupted(run, steps);

/** The runs at work go on with the code that they have, and all others wait for the new. */
export function awaitRestart(isAwaited: boolean): void {
  allowed = isAwaited ? (allowed ?? new Set(Array.from(inFlight, ({ run }) => run))) : undefined;
}

/** After true, no step begins. */
export function stopIfIdle(): boolean {
  const isIdle = inFlight.size === 0 && Date.now() - idleSince >= IDLE_MS;
  if (isIdle) allowed = new Set();
  return isIdle;
}
