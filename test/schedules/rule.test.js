import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MINUTE, reckon } from '../../src/schedules/rule.ts';

const iso = (time) => `${new Date(time).toISOString().slice(0, 16)}Z`;

/** The occurrences that these ticks start a run for. */
function started(timings, ticks) {
  let known = {};
  return ticks.flatMap((tick) => {
    const { due, after } = reckon([timings].flat(), known, new Date(tick).getTime());
    known = after;
    return due === undefined ? [] : iso(due.at);
  });
}

const minutes = (from, hours) => Array.from({ length: hours * 60 }, (_, at) => Date.parse(from) + at * MINUTE);
const newYork = (cron) => ({ cron, timezone: 'America/New_York' });
const tokyo = { cron: '0 7 * * *', timezone: 'Asia/Tokyo' };

test.each([
  ['07:00 stays 07:00', '0 7 * * *', ['2027-03-13T12:00Z', '2027-03-14T11:00Z']],
  ['02:30, which does not exist, runs at 03:00', '30 2 * * *', ['2027-03-13T07:30Z', '2027-03-14T07:00Z']],
  ['so does 02:30 in a list', '30 2,23 14 * *', ['2027-03-14T07:00Z']],
])('when the clocks go forward, %s', (_name, cron, expected) => {
  expect(started(newYork(cron), minutes('2027-03-13T00:00Z', 48))).toEqual(expected);
});

test.each([
  ['07:00 stays 07:00', '0 7 * * *', ['2027-11-06T11:00Z', '2027-11-07T12:00Z']],
  ['01:30, which comes twice, runs once', '30 1 * * *', ['2027-11-06T05:30Z', '2027-11-07T05:30Z']],
  ['so does 01:30 in a list', '30 1,23 7 * *', ['2027-11-07T05:30Z']],
])('when the clocks go back, %s', (_name, cron, expected) => {
  expect(started(newYork(cron), minutes('2027-11-06T00:00Z', 48))).toEqual(expected);
});

test.each(['2027-03-14T04:00Z', '2027-11-07T03:00Z'])('an hourly schedule runs each hour from %s', (from) => {
  const ticks = minutes(from, 6);
  expect(started(newYork('0 * * * *'), ticks)).toEqual(ticks.filter((_, at) => at % 60 === 0).map(iso));
});

test('0 is Sunday, in the zone of the schedule', () => {
  const sundays = { ...tokyo, cron: '0 7 * * 0' };
  expect(started(sundays, minutes('2027-01-02T00:00Z', 72))).toEqual(['2027-01-02T22:00Z']);
});

test('a new schedule counts from the present minute', () => {
  expect(started(tokyo, ['2027-01-04T22:01Z', '2027-01-04T22:02Z'])).toEqual([]);
  expect(started(tokyo, ['2027-01-04T22:00:20Z'])).toEqual(['2027-01-04T22:00Z']);
});

test('after an outage, only the latest occurrence runs', () => {
  const ticks = ['2027-01-04T00:00Z', '2029-06-10T03:00Z', '2029-06-10T03:01Z', '2029-06-10T22:00Z'];
  expect(started(tokyo, ticks)).toEqual(['2029-06-09T22:00Z', '2029-06-10T22:00Z']);
});

const days = (...dates) => dates.map((date) => `${date}T22:00Z`);

test.each([
  ['a year ahead', ['2027-01-04', '2028-01-04', '2027-01-05', '2027-01-06']],
  ['a year ahead, and the first ever', ['2028-01-04', '2027-01-05', '2027-01-06']],
  ['ahead twice', ['2027-01-04', '2029-01-04', '2027-01-05', '2028-01-04', '2027-01-06', '2027-01-09']],
  ['ahead for some days', ['2027-01-04', '2028-01-04', '2028-01-05', '2027-01-07', '2027-01-08']],
])('a schedule goes on after a tick that is %s, and repeats nothing', (_name, dates) => {
  expect(started(tokyo, days(...dates, ...dates.toReversed()))).toEqual(days(...dates));
});

test('an occurrence that ran early does not run again when its time comes', () => {
  const everyMinute = newYork('* * * * *');
  const [now, ...later] = minutes('2027-01-04T00:00Z', 3);
  const early = later.at(-2);
  expect(started(everyMinute, [now, early, ...later])).toEqual([now, early, ...later.toSpliced(-2, 1)].map(iso));
});

test('a late tick starts no run for an occurrence that a later run stood for', () => {
  const ticks = ['2027-01-04T00:00Z', '2027-01-04T03:00Z', '2027-01-04T02:59Z', '2027-01-04T02:00Z'];
  expect(started(newYork('* * * * *'), ticks)).toEqual(ticks.slice(0, 2));
});

test('two timings that fall together start one run', () => {
  const utc = { cron: '0 10,22 * * *', timezone: 'UTC' };
  expect(started([tokyo, utc], minutes('2027-01-04T00:00Z', 24))).toEqual(['2027-01-04T10:00Z', '2027-01-04T22:00Z']);
});

test('each occurrence starts once, whatever ticks are doubled, missed or late', async () => {
  const from = Date.parse('2027-11-07T03:00Z');
  const hours = [0, 1, 2, 3, 4, 5].map((hour) => from + hour * 60 * MINUTE);
  const within = fc.array(fc.integer({ min: 0, max: 60 * MINUTE - 1 }), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.property(fc.array(within, { minLength: 6, maxLength: 6 }), (offsets) => {
      const ticks = hours.flatMap((hour, at) => offsets[at].flatMap((offset) => [hour + offset, hour + offset, from]));
      expect(started(newYork('0 * * * *'), [from - MINUTE, ...ticks])).toEqual(hours.map(iso));
    }),
    { seed: 5, numRuns: 30 },
  );
});
