// Schedules as people see them.
import * as z from 'zod';
import type { Agent } from '../library/definition.ts';
import { dutyIdOf } from './duties.ts';
import { nextAfter } from './rule.ts';

const Standing = z.object({
  lastRun: z.string().nullable().describe('The id of the last run that it started'),
  overdue: z
    .object({ since: z.number(), reason: z.string() })
    .nullable()
    .describe('A run is due and has not started. It is tried again each minute'),
});

export type Standing = z.infer<typeof Standing>;

export const ScheduleView = Standing.extend({
  cron: z.string(),
  timezone: z.string(),
  next: z.number().describe('Milliseconds since 1970'),
});

export type ScheduleView = z.infer<typeof ScheduleView>;

/** `standings` is by duty. */
export const schedulesOf = ({ name, schedule }: Agent, standings?: Map<string, Standing>): ScheduleView[] =>
  schedule.map((one) => {
    const { lastRun = null, overdue = null } = standings?.get(dutyIdOf(name, one)) ?? {};
    return { cron: one.cron, timezone: one.timezone, next: nextAfter(one, Date.now()), lastRun, overdue };
  });
