import { readValue } from '../client/inputs.ts';
import { Fault } from '../errors.ts';
import type { Json, JsonObject } from '../json.ts';
import type { Fields } from '../library/definition.ts';
import { suggestion } from '../library/nearest.ts';

/** `K=V` pairs, each value read by its field's type. Giving a list again adds to it. */
export function readInputs(pairs: string[], fields: Fields): JsonObject {
  const input = new Map<string, Json>();
  const names = Object.keys(fields);
  for (const pair of pairs) {
    const [, name, text = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!name) throw new Fault(`--input takes NAME=VALUE, not "${pair}".`);
    if (names.length > 0 && !names.includes(name)) {
      throw new Fault(`There is no input "${name}". ${suggestion(name, names)}`);
    }
    const value = readValue(`--input ${name}`, text, names.length > 0 ? fields[name]! : {});
    const earlier = input.get(name);
    if (earlier === undefined) input.set(name, value);
    else if (Array.isArray(earlier) && Array.isArray(value)) earlier.push(...value);
    else throw new Fault(`--input ${name} is given twice.`);
  }
  return Object.fromEntries(input);
}
