import type { Context, Liquid } from 'liquidjs';
import { handlerOf } from './liquid-filters.ts';
import { type Scope, TIME_ZONE } from './names.ts';

/** Seconds since 1970, or a time with a zone after it. */
const INSTANT = /^\d+$|\d:\d\d(?:\.\d+)? ?(?:[ap]m ?)?(?:z|[+-]\d\d|ut|gmt|[ecmp][sd]t)/i;

/** Has the date filters print in the run's time zone. Liquid's own setting is one for all runs. */
export function datesInRunZone(liquid: Liquid): void {
  const date = handlerOf(liquid, 'date');
  for (const name of Object.keys(liquid.filters).filter((filter) => filter.startsWith('date'))) {
    const handler = handlerOf(liquid, name);
    liquid.registerFilter(name, function (value: unknown, ...args: unknown[]) {
      const { [TIME_ZONE]: zone = 'UTC' } = this.context.environments as Scope;
      const hasOwnZone = name === 'date' && args[1] !== undefined;
      if (zone === 'UTC' || hasOwnZone) return handler.call(this, value, ...args);

      const opts = { ...this.context.opts, timezoneOffset: zone };
      const inZone = { ...this, context: Object.assign(Object.create(this.context) as Context, { opts }) };
      // A date with no zone, such as 2027-01-04, is on the run's own calendar, and must not become the day before.
      const shown = typeof value === 'string' && !INSTANT.test(value) ? Date.parse(value) : NaN;
      const offsetAt = (time: number) => Date.parse(date.call(inZone, new Date(time), '%FT%T.%LZ') as string) - time;
      const instant = Number.isNaN(shown) ? value : new Date(shown - offsetAt(shown - offsetAt(shown)));
      return handler.call(inZone, instant, ...args);
    });
  }
}
