import type { Listing } from '../library/listing.ts';
import { oneLine } from './output.ts';

const inZone = (time: number, timeZone: string) =>
  new Date(time).toLocaleString('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });

/** A row for each schedule, under a heading, and a sentence for each that is overdue. */
export function describeSchedules({ agents, skills }: Listing) {
  const roots = [...agents, ...skills.map((skill) => ({ ...skill, name: `/${skill.name}` }))];
  const all = roots.flatMap(({ name, schedule }) => schedule.map((one) => ({ name, ...one })));
  const rows = all.map(({ name, cron, timezone, next }) => [name, cron, `${inZone(next, timezone)} ${timezone}`]);
  return {
    rows: rows.length ? [['SCHEDULED', 'CRON', 'NEXT'], ...rows] : [],
    troubles: all.flatMap(({ name, timezone, overdue }) =>
      overdue ? `${name} has been due since ${inZone(overdue.since, timezone)}. ${oneLine(overdue.reason)}` : [],
    ),
  };
}
