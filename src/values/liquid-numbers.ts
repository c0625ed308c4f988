// Liquid would round a long number, or order it as text. Here it is a number with all its digits.
import { defaultOperators, type Liquid, Tokenizer, toValue, toValueSync } from 'liquidjs';
import { compareNumbers, isLongNumber, isNumeric, readNumber } from '../numbers.ts';
import { handlerOf } from './liquid-filters.ts';

/** Bounds the time that one operation takes. */
const WHOLE = /^-?\d{1,100}$/;

const areLongNumbers = (values: unknown[]): values is (number | string)[] =>
  values.some(isLongNumber) && values.every(isNumeric);

/** A comparison of long numbers becomes one of their order with zero. */
export const exactOperators = Object.fromEntries(
  Object.entries(defaultOperators).map(([name, test]) => {
    const operator = test as (...args: unknown[]) => unknown;
    const exact = (left: unknown, right: unknown, context: unknown) => {
      const pair = [left, right];
      return areLongNumbers(pair)
        ? operator(compareNumbers(pair[0]!, pair[1]!), 0, context)
        : operator(left, right, context);
    };
    return [name, /^[<>]/.test(name) ? exact : operator];
  }),
);

/** Undefined where the result is no whole number. */
const ARITHMETIC: Record<string, (a: bigint, b?: bigint) => bigint | undefined> = {
  plus: (a, b = 0n) => a + b,
  minus: (a, b = 0n) => a - b,
  times: (a, b = 0n) => a * b,
  divided_by: (a, b) => (b && a % b === 0n ? a / b : undefined),
  modulo: (a, b) => (b ? ((a % b) + b) % b : undefined),
  at_least: (a, b = a) => (a > b ? a : b),
  at_most: (a, b = a) => (a < b ? a : b),
  abs: (a) => (a < 0n ? -a : a),
  round: (a, places = 0n) => (places < 0n ? undefined : a),
  ceil: (a) => a,
  floor: (a) => a,
};

const wholeNumbers = (values: unknown[]): bigint[] | undefined =>
  values.every((value) => isNumeric(value) && WHOLE.test(`${value}`))
    ? values.map((value) => BigInt(`${value as number}`))
    : undefined;

function keepFiltersExact(liquid: Liquid): void {
  for (const [name, operation] of Object.entries(ARITHMETIC)) {
    const rounding = handlerOf(liquid, name);
    liquid.registerFilter(name, function (...args: [unknown, ...unknown[]]) {
      const [a, b] = wholeNumbers(args) ?? [];
      const exact = a === undefined ? undefined : operation(a, b);
      return exact === undefined ? rounding.apply(this, args) : readNumber(`${exact}`);
    });
  }

  const map = handlerOf(liquid, 'map');
  const overKeys = (name: string, exactly: (keys: unknown[], items: unknown[]) => unknown) => {
    const usual = handlerOf(liquid, name);
    liquid.registerFilter(name, function (items: unknown, property?: unknown) {
      if (!Array.isArray(items)) return usual.call(this, items, property);
      const keys: unknown[] = property ? toValueSync(map.call(this, items, property)) : items;
      const plain = keys.map((key): unknown => toValue(key) ?? undefined);
      const exact = exactly(plain, items);
      if (exact !== undefined) this.context.memoryLimit.use(items.length);
      return exact ?? usual.call(this, items, property);
    });
  };
  const sorted = (keys: unknown[], items: unknown[]) => {
    if (!areLongNumbers(keys.filter((key) => key !== undefined))) return undefined;
    return keys
      .map((key, at) => ({ key: isNumeric(key) ? key : Infinity, item: items[at] }))
      .sort((a, b) => compareNumbers(a.key, b.key))
      .map(({ item }) => item);
  };
  overKeys('sort', sorted);
  overKeys('sort_natural', sorted);
  overKeys('sum', (keys) => {
    const total = wholeNumbers(keys.map((key) => key ?? 0))?.reduce((sum, term) => sum + term, 0n);
    return total === undefined ? undefined : readNumber(`${total}`);
  });
}

/** Liquid has no hook for literals, and reads some only while it renders, as in `where_exp`. */
function keepLiteralsExact(): void {
  const read = Reflect.get(Tokenizer.prototype, 'readNumber');
  Tokenizer.prototype.readNumber = function () {
    const token = read.call(this);
    return token && Object.assign(token, { content: readNumber(token.getText()) });
  };
}

export function keepNumbersExact(liquid: Liquid): void {
  keepLiteralsExact();
  keepFiltersExact(liquid);
}
