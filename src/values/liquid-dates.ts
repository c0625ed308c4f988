import type { Context, Liquid } from 'liquidjs';
import { handlerOf } from './liquid-filters.ts';
import { type Scope, TIME_ZONE } from './names.ts';

/** Seconds since 1970, or a time with a zone after it. */
const INSTANT = /^\d+$|\d:\d\d(?:\.\d+)? ?(?:[ap]m ?)?(?:z|[+-]\d\d|ut|gmt|[ecmp][sd]t)/i;
const TIME = /\d:\d\d/;

/** Has the date filters print in the run's time zone. Liquid's own setting is one for all runs. */
export function datesInRunZone(liquid: Liquid): void {
  const date = handlerOf(liquid, 'date');
  for (const name of Object.keys(liquid.filters).filter((filter) => filter.startsWith('date'))) {
    const handler = handlerOf(liquid, name);
    liquid.registerFilter(name, function (value: unknown, ...args: unknown[]) {
      const { [TIME_ZONE]: zone = 'UTC' } = this.context.environments as Scope;
      const shownIn = (name === 'date' ? args[1] : undefined) ?? zone;
      if (zone === 'UTC' && shownIn === 'UTC') return handler.call(this, value, ...args);

      const opts = { ...this.context.opts, timezoneOffset: zone };
      const inZone = { ...this, context: Object.assign(Object.create(this.context) as Context, { opts }) };
      const clock = typeof value === 'string' && !INSTANT.test(value) ? Date.parse(value) : NaN;
      if (Number.isNaN(clock)) return handler.call(inZone, value, ...args);
      // A time with no zone is on the run's own clock. A day with no time is that day in whichever zone it is shown.
      const readIn = TIME.test(value as string) ? zone : shownIn;
      const offsetAt = (time: number) =>
        Date.parse(date.call(this, new Date(time), '%FT%T.%LZ', readIn) as string) - time;
      return handler.call(inZone, new Date(clock - offsetAt(clock - offsetAt(clock))), ...args);
    });
  }
}
