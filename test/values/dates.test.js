import { afterEach, expect, test, vi } from 'vitest';
import { TIME_ZONE } from '../../src/values/names.ts';
import { renderPrompt } from '../../src/values/template.ts';

afterEach(() => vi.useRealTimers());

test.each([
  ['Asia/Tokyo', '{{ "now" | date: "%F %H:%M" }}, {{ "today" | date_to_string }}', '2027-01-05 07:00, 05 Jan 2027'],
  [undefined, '{{ "now" | date: "%F %H:%M" }}', '2027-01-04 22:00'],
  ['Asia/Tokyo', '{{ "now" | date: "%F", "Europe/London" }}', '2027-01-04'],
  ['Asia/Tokyo', '{{ "2027-01-04T22:00:00.000Z" | date_to_xmlschema }}', '2027-01-05T07:00:00+09:00'],
  ['America/New_York', '{{ "Mon, 05 Jul 2027 03:00:00 +0100" | date: "%F %H" }}', '2027-07-04 22'],
  ['America/New_York', '{{ "2027-01-04" | date: "%s" | plus: 86400 | date: "%F %H" }}', '2027-01-05 00'],
  ['America/New_York', '{{ "2027-03-14 05:00" | date: "%H %z" }} {{ "soon" | date: "%F" }}', '05 -0400 soon'],
  ['America/New_York', '{{ "2027-01-04" | date: "%F", "America/New_York" }}', '2027-01-04'],
  [undefined, '{{ "2027-01-04" | date: "%F %H", "America/Los_Angeles" }}', '2027-01-04 00'],
  ['America/New_York', '{{ "2027-01-04 09:00" | date: "%H:%M", "Europe/London" }}', '14:00'],
  [undefined, '{{ "2027-01-04 09:00" | date: "%H:%M", "Asia/Tokyo" }}', '18:00'],
  ['America/New_York', '{{ 0 | date: "%F" }}', '1969-12-31'],
  ['America/New_York', '{{ "2027-01-04" | date: "%b %-d" }}', 'Jan 4'],
  ['Asia/Tokyo', `{{ dates | group_by_exp: "d", "d | date: '%d'" | map: "name" | join }}`, '05'],
])('in %s, %s', (zone, template, text) => {
  vi.useFakeTimers({ now: Date.parse('2027-01-04T22:00Z') });
  expect(renderPrompt(template, { dates: ['2027-01-04T22:00Z'], [TIME_ZONE]: zone }).text).toBe(text);
});
