import { stripVTControlCharacters } from 'node:util';

/** Without what could move the cursor, retitle the window or turn the line around. Line breaks and tabs stay. */
export const harmless = (text: string) =>
  stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, '');

export const oneLine = (text: string) => harmless(text).replace(/\s+/g, ' ').trim();

/** A result, on stdout. A pipe gets it unchanged. */
export function print(text: string) {
  const shown = process.stdout.isTTY ? harmless(text) : text;
  if (shown) process.stdout.write(shown.endsWith('\n') ? shown : `${shown}\n`);
}

export const printJson = (value: unknown) => print(JSON.stringify(value, null, 2));

/** Progress or a problem, on stderr. */
export const tell = (text: string) => void process.stderr.write(`${harmless(text)}\n`);

export const count = (number: number, noun: string) =>
  `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

export const dollars = (usd: number) => `$${usd.toFixed(usd < 1 ? 4 : 2)}`;

export function duration(milliseconds: number) {
  const seconds = Math.max(0, milliseconds) / 1000;
  if (seconds < 60) return `${seconds.toFixed(1)}s`;
  const rest = (amount: number) => String(Math.floor(amount % 60)).padStart(2, '0');
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m${rest(seconds)}s` : `${Math.floor(minutes / 60)}h${rest(minutes)}m`;
}
