// What a person typed for an input, on the command line or in a form, as a value of its type.
import { Fault, messageOf } from '../errors.ts';
import { isObject, type Json, type JsonObject, parseJson } from '../json.ts';
import { readNumber } from '../numbers.ts';

const typeOf = (value: Json) => (Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value);

/** The types that a field declares, or else shows by its choices or its default. */
export function typesOf(schema: JsonObject): Json[] {
  if (schema.type) return [schema.type].flat();
  const branches = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(branches)) return branches.filter(isObject).flatMap(typesOf);
  if (Array.isArray(schema.enum)) return schema.enum.map(typeOf);
  return schema.default == null ? ['string'] : [typeOf(schema.default)];
}

function readJson(name: string, text: string): Json {
  try {
    return parseJson(text.trim());
  } catch (error) {
    throw new Fault(`${name} is ${messageOf(error).replace(/^the \w+ is /, '')}`);
  }
}

/** `name` is what an error calls the field. */
export function readValue(name: string, text: string, schema: JsonObject): Json {
  const types = typesOf(schema);
  // NFKC, as an input method may give full-width digits.
  const word = text.normalize('NFKC').trim().toLowerCase();
  if (types.includes('array') && word.startsWith('[')) return readJson(name, text);
  if (types.includes('object') && word.startsWith('{')) return readJson(name, text);
  if (types.includes('null') && word === 'null') return null;
  if (types.includes('boolean') && /^(true|false|yes|no)$/.test(word)) return word === 'true' || word === 'yes';
  // In JSON's spelling, so that a long number keeps its digits as it does there.
  const digits = word
    .replace(/^\+/, '')
    .replace(/(?<=^-?)(?=\.)/, '0')
    .replace(/(?<=^-?)0+(?=\d)/, '');
  if (types.includes('integer') && /^[-+]?\d+$/.test(word)) return readNumber(digits);
  if (types.includes('number') && /^[-+]?\d*\.?\d+(e[-+]?\d+)?$/.test(word)) return readNumber(digits);
  if (types.includes('string')) return text;
  if (types.includes('array')) {
    if (word.startsWith('{')) return [readJson(name, text)];
    const first = Array.isArray(schema.default) ? schema.default[0] : undefined;
    const item = isObject(schema.items) ? schema.items : { default: first ?? null };
    const parts = text.split(text.trim().includes('\n') ? '\n' : ',').map((part) => part.trim());
    return parts.filter(Boolean).map((part) => readValue(name, part, item));
  }
  throw new Fault(`${name} takes a value of type ${types.map(String).join(' or ')}, not "${text}".`);
}
