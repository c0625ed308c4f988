import { duration } from '../format.ts';

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const MOMENT = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' });
const RELATIVE = new Intl.RelativeTimeFormat('en', { style: 'short' });

export const compact = (number: number) => COMPACT.format(number).replace('K', 'k');

export const moment = (time: number) => MOMENT.format(time);

export function relative(time: number, now: number) {
  const minutes = Math.round((time - now) / 60_000);
  if (minutes === 0) return time > now + 5000 ? 'in under a minute' : 'just now';
  if (Math.abs(minutes) < 90) return RELATIVE.format(minutes, 'minute');
  const hours = Math.round(minutes / 60);
  return Math.abs(hours) < 36 ? RELATIVE.format(hours, 'hour') : RELATIVE.format(Math.round(hours / 24), 'day');
}

/** Many steps take less than the tenth of a second that `duration` can show. */
export const elapsed = (milliseconds: number) =>
  milliseconds < 1000 ? `${Math.max(0, Math.round(milliseconds))}ms` : duration(milliseconds);

export const budgetOf = (usd: number) =>
  `$${usd.toLocaleString('en', { minimumFractionDigits: Number.isInteger(usd) ? 0 : 2, maximumFractionDigits: 6 })}`;

/** From one time to another, or to now, less the time between rounds. */
export const worked = (from: number, { endedAt, idleMs }: { endedAt: number | null; idleMs: number }, now: number) =>
  elapsed((endedAt ?? now) - from - idleMs);

export function bytes(size: number) {
  if (size < 1000) return `${size} B`;
  return size < 1e6 ? `${(size / 1e3).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

export const indented = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));

/** Japanese and Korean share characters with Chinese and draw them differently, so a browser must be told. */
export function languageOf(text: string) {
  if (/[\p{sc=Hiragana}\p{sc=Katakana}]/u.test(text)) return 'ja';
  return /\p{sc=Hangul}/u.test(text) ? 'ko' : undefined;
}

/** So that `gpj.exe` cannot read as `exe.jpg`. */
export const unreversed = (name: string) => name.replace(/\p{Bidi_Control}/gu, '\ufffd');
