import { timingSafeEqual } from 'hono/utils/buffer';
import type { Env } from '../../env.ts';
import { takeEdits } from '../../run/deployed.ts';
import { onMinute } from '../../schedules/trigger.ts';
import { awaitRestart, stopIfIdle } from './drain.ts';
import { type Control, CONTROL_PATH } from './protocol.ts';

export const isControl = async ({ url, headers }: Request, { EDAHA_LOCAL: local }: Env): Promise<boolean> =>
  typeof local === 'object' &&
  url.endsWith(CONTROL_PATH) &&
  timingSafeEqual(headers.get('authorization') ?? '', `Bearer ${local.key}`);

/** Does what the process that runs a local Worker asks. */
export async function obey(request: Request, env: Env): Promise<Response> {
  const control = await request.json<Control>();
  if (control.type === 'stop if idle') return Response.json(stopIfIdle());
  if (control.type === 'tick') await onMinute({ scheduledTime: control.time } as ScheduledController, env);
  else {
    takeEdits(control);
    awaitRestart(control.awaitsRestart);
  }
  return Response.json(true);
}
