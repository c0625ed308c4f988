// Local workerd has no limit on CPU time, so a tool that loops freezes every run. This is the watchdog's inside half.
import { env } from 'cloudflare:workers';
import type { Env } from '../../env.ts';
import { Fault } from '../../errors.ts';
import { hashOf } from '../../hash.ts';
import { CALL_EVENT, type CallEvent, type StuckCall, type ToolCall } from './protocol.ts';

/** Each freeze costs all runs their calls in flight, so a fan-out does not get one for every item. */
const MOST_FREEZES_IN_A_RUN = 3;
const LOOK_MS = 25;

let lastId = 0;
let running = 0;
/** Those that run or wait to. */
let suspects = 0;

const tell = (event: CallEvent) => console.debug(CALL_EVENT + JSON.stringify(event));

function refuseIfStuck(stuck: StuckCall[], { tool, run, key }: ToolCall): void {
  const causes = stuck.filter((call) => call.certain && call.tool === tool && call.run === run);
  const isCause = causes.some((call) => call.key === key);
  if (!isCause && (run === null || causes.length < MOST_FREEZES_IN_A_RUN)) return;
  throw new Fault(
    `${tool} froze the local server ${isCause ? 'with these arguments' : `${causes.length} times in this run`}, as an endless loop does, and was stopped. Mend its code, or raise EDAHA_STUCK_SECONDS if it needs longer.`,
  );
}

/**
 * Runs a user's code so that the watchdog can name it. Throws a Fault for a call that has frozen the Worker before. One
 * that only may have runs alone, so that another freeze settles it.
 */
export async function watched<Value>(
  { tool, run, args }: Omit<ToolCall, 'key'> & { args: string },
  work: () => Promise<Value>,
): Promise<Value> {
  const { EDAHA_LOCAL: local } = env as Env;
  if (typeof local !== 'object') return work();
  const call = { tool, run, key: hashOf(`${tool} ${run} ${args}`) };
  refuseIfStuck(local.stuck, call);
  const isSuspect = local.stuck.some(({ key }) => key === call.key);
  if (isSuspect) suspects++;
  const mustWait = () => (isSuspect ? running : suspects) > 0;
  while (mustWait()) await scheduler.wait(LOOK_MS);
  running++;
  const id = ++lastId;
  try {
    tell({ id, type: 'begins', call });
    const working = work();
    tell({ id, type: 'waits' });
    return await working;
  } finally {
    tell({ id, type: 'ends' });
    running--;
    if (isSuspect) suspects--;
  }
}
