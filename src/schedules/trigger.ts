import type { Env } from '../env.ts';
import { sweepAnswers } from '../reuse/answers.ts';
import { timetableOf } from './timetable.ts';

/** The Worker's one cron trigger, each minute. */
export async function onMinute({ scheduledTime }: ScheduledController, env: Env): Promise<void> {
  await timetableOf(env).tick(scheduledTime);
  await sweepAnswers(env.BUCKET, scheduledTime);
}
