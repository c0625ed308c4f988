import { Fault, messageOf } from '../errors.ts';
import { isObject, type Json, type JsonObject } from '../json.ts';
import type { Fields } from '../library/definition.ts';
import { suggestion } from '../library/nearest.ts';

const typeOf = (value: Json) => (Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value);

/** The types that a field declares, or else shows by its choices or its default. */
function typesOf(schema: JsonObject): Json[] {
  if (schema.type) return [schema.type].flat();
  const branches = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(branches)) return branches.filter(isObject).flatMap(typesOf);
  if (Array.isArray(schema.enum)) return schema.enum.map(typeOf);
  return schema.default == null ? ['string'] : [typeOf(schema.default)];
}

function parseJson(name: string, text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch (error) {
    throw new Fault(`--input ${name} is not valid JSON: ${messageOf(error)}`);
  }
}

function readValue(name: string, text: string, schema: JsonObject): Json {
  const types = typesOf(schema);
  // NFKC, as an input method may give full-width digits.
  const word = text.normalize('NFKC').trim().toLowerCase();
  if (types.includes('array') && word.startsWith('[')) return parseJson(name, text);
  if (types.includes('object') && word.startsWith('{')) return parseJson(name, text);
  if (types.includes('null') && word === 'null') return null;
  if (types.includes('boolean') && /^(true|false|yes|no)$/.test(word)) return word === 'true' || word === 'yes';
  if (types.includes('integer') && /^[-+]?\d+$/.test(word)) return Number(word);
  if (types.includes('number') && /^[-+]?\d*\.?\d+(e[-+]?\d+)?$/.test(word)) return Number(word);
  if (types.includes('string')) return text;
  if (types.includes('array')) {
    if (word.startsWith('{')) return [parseJson(name, text)];
    const first = Array.isArray(schema.default) ? schema.default[0] : undefined;
    const item = isObject(schema.items) ? schema.items : { default: first ?? null };
    const parts = text.split(',').map((part) => part.trim());
    return parts.filter(Boolean).map((part) => readValue(name, part, item));
  }
  throw new Fault(`--input ${name} takes a value of type ${types.map(String).join(' or ')}, not "${text}".`);
}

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
    const value = readValue(name, text, names.length > 0 ? fields[name]! : {});
    const earlier = input.get(name);
    if (earlier === undefined) input.set(name, value);
    else if (Array.isArray(earlier) && Array.isArray(value)) earlier.push(...value);
    else throw new Fault(`--input ${name} is given twice.`);
  }
  return Object.fromEntries(input);
}
