import { stripVTControlCharacters } from 'node:util';

/** Without what could move the cursor, retitle the window or turn the line around. Line breaks and tabs stay. */
const harmless = (text: string) => stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, '');

export const oneLine = (text: string) => harmless(text).replace(/\s+/g, ' ').trim();

/** A result, on stdout. A pipe gets it unchanged. */
export function print(text: string) {
  const shown = process.stdout.isTTY ? harmless(text) : text;
  if (shown) process.stdout.write(shown.endsWith('\n') ? shown : `${shown}\n`);
}

export const printJson = (value: unknown) => print(JSON.stringify(value, null, 2));

/** Progress or a problem, on stderr. */
export const tell = (text: string) => void process.stderr.write(`${harmless(text)}\n`);
