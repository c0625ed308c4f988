// Placeholder answers: they fit a schema, quote the input, and say that they are not real.
import { isObject, type Json, type JsonObject, textOf } from '../json.ts';

const LINK = /https?:\/\/[^\s<>"'`()[\]{}|\\\u0080-\uffff]+/g;
const MARK = /\(rehearsal(?: \d+)?\)/g;
const SAMPLE_LINK = 'https://example.com/sample';
const FORMATS: Record<string, string> = {
  'date-time': '2000-01-01T00:00:00Z',
  date: '2000-01-01',
  time: '00:00:00Z',
  duration: 'P1D',
  email: 'sample@example.com',
  hostname: 'example.com',
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
  uuid: '00000000-0000-4000-8000-000000000000',
};

/** What an answer is made from. */
export interface Material {
  /** The task, or only its arguments if it is a skill's text. */
  subject: string;
  /** The named values in the task. */
  fields: JsonObject;
  links: string[];
}

export const linksIn = (text: string) => [...new Set(text.match(LINK)?.map((link) => link.replace(/[.,;:!?*]+$/, '')))];

/** The head of a text on one line, without links, which a cut would turn into other links. */
export function excerpt(text: string, length = 160): string {
  const characters = Array.from(text.replace(LINK, '').replace(/\s+/g, ' ').trim());
  return characters.slice(0, length).join('') + (characters.length > length ? '…' : '');
}

/** `ordinal` tells the items of a list apart. */
export const placeholder = (text: string, ordinal?: number) =>
  `(rehearsal${ordinal ? ` ${ordinal}` : ''}) ${excerpt(text.replace(MARK, ''))}`.trim();

/** The input of a like name, as `title` is for `short_title`; else the first for a heading, and the longest for the rest. */
function sourceFor(name: string, { subject, fields }: Material): string {
  const entries = Object.entries(fields).map(([key, value]) => ({ key, text: textOf(value) }));
  const alike = entries.find(({ key }) => name.toLowerCase().includes(key.toLowerCase()));
  const ranked = /head|title|name|label/i.test(name)
    ? entries
    : entries.toSorted((a, b) => b.text.length - a.text.length);
  return (alike ?? ranked[0])?.text ?? subject;
}

/** Structured output takes no bounds, so they arrive in the description, as `{maxLength: 40}`. */
function bound(schema: JsonObject, keyword: string): number | undefined {
  const value =
    schema[keyword] ?? new RegExp(`\\b${keyword}"?: ?(-?[\\d.]+)`).exec(textOf(schema.description ?? ''))?.[1];
  return value === undefined ? undefined : Number(value);
}

function inventNumber(schema: JsonObject): number {
  const low = bound(schema, 'minimum') ?? bound(schema, 'exclusiveMinimum');
  const high = bound(schema, 'maximum') ?? bound(schema, 'exclusiveMaximum');
  if (low === undefined) return Math.min(1, (high ?? Infinity) - 1);
  if (high === undefined) return low + 1;
  // High in the range, so that a filter on a score leaves the later steps some work.
  if (schema.type !== 'integer') return low + (high - low) * 0.9;
  return bound(schema, 'maximum') ?? high - 1;
}

function inventString(schema: JsonObject, name: string, material: Material, ordinal?: number): string {
  const format = textOf(schema.format ?? '');
  if (format === 'uri' || /(url|link)s?$|^sources$/i.test(name))
    return material.links[(ordinal ?? 1) - 1] ?? material.links[0] ?? SAMPLE_LINK;
  const text = FORMATS[format] ?? placeholder(sourceFor(name, material), ordinal);
  return Array.from(text.padEnd(bound(schema, 'minLength') ?? 0, '.'))
    .slice(0, bound(schema, 'maxLength'))
    .join('');
}

/** How many references to follow before only what is required is made. */
const DEEPEST = 3;

export function invent(root: JsonObject, material: Material, sibling?: number): Json {
  function valueOf(schema: Json | undefined, name: string, ordinal?: number, depth = 0): Json {
    // A recursive schema must end somewhere.
    const isDeep = depth > DEEPEST;
    if (depth > 2 * DEEPEST) return null;
    if (!isObject(schema)) return inventString({}, name, material, ordinal);
    if (schema.const !== undefined) return schema.const;
    if (Array.isArray(schema.enum)) return schema.enum[0] ?? null;
    if (typeof schema.$ref === 'string') {
      const steps = schema.$ref.split('/').slice(1);
      const target = steps.reduce<Json | undefined>((at, key) => (isObject(at) ? at[key] : undefined), root);
      return valueOf(target, name, ordinal, depth + 1);
    }
    const choices = schema.anyOf ?? schema.oneOf ?? schema.allOf;
    if (Array.isArray(choices)) return valueOf(choices.at(isDeep ? -1 : 0), name, ordinal, depth);

    switch ([schema.type].flat()[0]) {
      case 'object': {
        const properties = Object.entries(isObject(schema.properties) ? schema.properties : {}).filter(
          ([key]) => !isDeep || [schema.required].flat().includes(key),
        );
        return Object.fromEntries(properties.map(([key, inner]) => [key, valueOf(inner, key, ordinal, depth)]));
      }
      case 'array': {
        const length = Math.min(
          Math.max(isDeep ? 0 : 2, bound(schema, 'minItems') ?? 0),
          bound(schema, 'maxItems') ?? Infinity,
        );
        return Array.from({ length }, (_, index) => valueOf(schema.items, name, index + 1, depth));
      }
      case 'integer':
      case 'number':
        return inventNumber(schema);
      case 'boolean':
        return true;
      case 'null':
        return null;
      default:
        return inventString(schema, name, material, ordinal);
    }
  }
  return valueOf(root, '', sibling);
}
