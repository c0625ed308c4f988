// A number that a double would change, such as a 64-bit id, is kept as its text: a long number.

const NUMBER = /^(-?)(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i;
/** A double never needs more digits than these. */
const DOUBLE_DIGITS = 17;

/** Its value is `sign` × 0.`digits` × 10 ^ `exponent`. */
function partsOf(text: string) {
  const [, minus, whole = '', fraction = '', power = '0'] = NUMBER.exec(text) ?? [];
  const padded = (whole + fraction).replace(/^0+/, '');
  let end = padded.length;
  while (padded[end - 1] === '0') end--;
  const exponent = padded.length - fraction.length + Number(power);
  return { sign: end ? (minus ? -1 : 1) : 0, digits: padded.slice(0, end), exponent };
}

function fitsDouble(text: string): boolean {
  const value = Number(text);
  const { digits } = partsOf(text);
  if (!digits) return true;
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER && !/e/i.test(text)) return false;
  if (digits.length > DOUBLE_DIGITS) return false;
  // Some programs print a double with all its digits: 0.10000000000000001 is 0.1.
  return [String(value), value.toPrecision(digits.length)].some((printed) => partsOf(printed).digits === digits);
}

export const isLongNumber = (value: unknown): value is string =>
  typeof value === 'string' && NUMBER.test(value) && !fitsDouble(value);

/** The number that a text spells, or the text itself if it is a long number. */
export const readNumber = (text: string): number | string => (isLongNumber(text) ? text : Number(text));

/** A number, or a text that spells one. */
export const isNumeric = (value: unknown): value is number | string =>
  (typeof value === 'number' || (typeof value === 'string' && value.trim() !== '')) && !Number.isNaN(Number(value));

export const compare = <T>(a: T, b: T): number => Number(a > b) - Number(a < b);

/** Negative, zero or positive. Long numbers are compared by all their digits. */
export function compareNumbers(a: number | string, b: number | string): number {
  const roughly = compare(Number(a), Number(b));
  if (roughly || a === b || !(isLongNumber(a) || isLongNumber(b))) return roughly;
  const [x, y] = [partsOf(`${a}`.trim()), partsOf(`${b}`.trim())];
  return compare(x.sign, y.sign) || x.sign * (compare(x.exponent, y.exponent) || compare(x.digits, y.digits));
}

export function isWhole(number: string): boolean {
  const { digits, exponent } = partsOf(number);
  return digits.length <= exponent;
}
