import { Fault } from '../errors.ts';
import { isObject, textOf, type Json, type JsonObject } from '../json.ts';
import { compare, compareNumbers, isNumeric } from '../numbers.ts';
import { fieldOf, listed } from './names.ts';

/** Folds case and width, so that ＡＢＣ is abc. */
export const folded = (text: string) => text.normalize('NFKC').toLowerCase();

/** Negative, zero or positive; NaN when the two have no order. */
function order(value: Json, bound: Json): number {
  if (isNumeric(value) && isNumeric(bound)) return compareNumbers(value, bound);
  return typeof value === 'string' && typeof bound === 'string' ? compare(value, bound) : NaN;
}

/** Compares as text, since a template or a model may write 3 as "3". A list on either side means any of its members. */
function equals(value: Json, wanted: Json): boolean {
  if (Array.isArray(wanted)) return wanted.some((one) => equals(value, one));
  if (Array.isArray(value)) return value.some((one) => equals(one, wanted));
  return textOf(value) === textOf(wanted);
}

const OPERATORS = new Map<string, (value: Json, operand: Json) => boolean>([
  ['eq', equals],
  ['ne', (value, operand) => !equals(value, operand)],
  ['in', equals],
  ['gt', (value, operand) => order(value, operand) > 0],
  ['gte', (value, operand) => order(value, operand) >= 0],
  ['lt', (value, operand) => order(value, operand) < 0],
  ['lte', (value, operand) => order(value, operand) <= 0],
  ['contains', (value, operand) => value !== null && folded(textOf(value)).includes(folded(textOf(operand)))],
]);

/** A test that an item passes when it meets every condition. A missing field counts as null. */
export function testOf(where: JsonObject): (item: Json) => boolean {
  const tests = Object.entries(where).flatMap(([field, condition]) =>
    Object.entries(isObject(condition) ? condition : { eq: condition }).map(([name, operand]) => {
      const operator = OPERATORS.get(name);
      if (operator) return (item: Json) => operator(fieldOf(item, field) ?? null, operand);
      throw new Fault(
        `where.${field}: unknown comparison "${name}". Use ${listed([...OPERATORS.keys()])}, or "${field}.${name}" for a nested field.`,
      );
    }),
  );
  return (item) => tests.every((test) => test(item));
}
