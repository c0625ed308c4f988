import { defineTool, ToolRefusal } from 'edaha';
import * as z from 'zod';
import { accountOf, customer, TODAY } from './shop.ts';

const LINES = 900;
const MINUTES_APART = 4;
/** All past the head that a preview shows. */
const OUTAGES = [311, 566, 838];
const OUTAGE = [
  'INFO  wifi router asked for a move to the 5 GHz band',
  'ERROR wifi join failed: this radio is 2.4 GHz only',
  'ERROR cloud connection lost, device offline',
  'INFO  wifi joined again on 2.4 GHz',
];

function eventAt(line: number): string {
  const outage = OUTAGES.map((start) => OUTAGE[line - start]).find(Boolean);
  if (outage) return outage;
  // A false lead: it comes as often when all is well.
  if (line % 47 === 20) return 'WARN  clock drifted by 2 s, corrected';
  if (line % 3 === 0) return `INFO  sensor room ${(19 + ((line * 7) % 25) / 10).toFixed(1)} C, target 20.5 C`;
  return line % 3 === 1
    ? `INFO  wifi signal -${48 + (line % 7)} dBm`
    : `INFO  cloud sync took ${80 + ((line * 13) % 60)} ms`;
}

function timeAt(line: number): string {
  const time = Date.parse(TODAY) - (LINES - line) * MINUTES_APART * 60_000;
  return new Date(time).toISOString().slice(0, 16).replace('T', ' ');
}

export const deviceLog = defineTool({
  name: 'DeviceLog',
  description: `The last ${LINES} lines of the log of a customer's connected device.`,
  input: z.object({ customer }),
  readOnly: true,
  run(asked) {
    if (!accountOf(asked.customer).devices.length) throw new ToolRefusal(`${asked.customer} has no connected device.`);
    return Array.from({ length: LINES }, (_, line) => `${timeAt(line)} ${eventAt(line)}`).join('\n');
  },
});
