// Which fields of its children's answers a node goes on to use, as far as its calls and templates show.
import { isObject, stringsIn } from '../json.ts';
import { createMemo } from '../values/memo.ts';
import { MARKUP } from '../values/template.ts';
import type { Call } from './call.ts';

const FIELD =
  /(?<!\binput)\.([\p{L}_][\p{L}\p{N}_]*)|(?:\[|(?:map|sum|where|reject|sort|sort_natural|group_by|find|has):\s*)["'](?:answer\.)?([^"'\n]+)["']/gu;
const CONDITION = /\{%-?\s*(?:if|unless|elsif|case)\b[^%]*|[^\s{}|]+\s*\|\s*default\b/g;

const fieldsIn = (text: string) => new Set(Array.from(text.matchAll(FIELD), ([, bare, quoted]) => bare ?? quoted));

/** Whether these calls, or the answer's template, take a field of a list's items with no condition or default for its lack. */
export function fieldsTaken(calls: Call[], template: string): (field: string) => boolean {
  const templates = [template, ...calls.flatMap(({ tool, args }) => (tool === 'Return' ? [] : stringsIn(args)))];
  const markup = templates.flatMap((text) => text.match(MARKUP) ?? []).join('\n');
  const taken = fieldsIn(markup).difference(fieldsIn(markup.match(CONDITION)?.join('\n') ?? ''));
  const named = calls.flatMap(({ tool, args: { where, sort, unique, each, from, value } }) => {
    const fields =
      tool === 'Select'
        ? [...Object.keys(isObject(where) ? where : {}), ...stringsIn([sort ?? null, unique ?? null])]
        : [];
    const paths = stringsIn([each ?? null, from ?? null, value ?? null]).flatMap((path) => path.split('*').slice(1));
    return [...fields, ...paths].flatMap((path) => path.replace(/^-/, '').split('.'));
  });
  return (field) => taken.has(field) || named.includes(field);
}

/** Liquid gives these to any value, and the runtime to any row. */
const ALWAYS_THERE = new Set(['size', 'first', 'last', 'answer', 'receipt', 'error', 'missing', 'item']);

const WORD = '[\\p{L}_][\\p{L}\\p{N}_]*';
const LOOP = new RegExp(`\\{%-?\\s*for\\s+(${WORD})\\s+in\\s+([^\\s%]+)`, 'gu');
const ACCESS = new RegExp(
  `(?<![\\p{L}\\p{N}_."'-])(${WORD})(?:(?:\\.answer)?\\.(${WORD})|\\s*\\|\\s*map:\\s*["'](?:answer\\.)?(${WORD}))`,
  'gu',
);

/** By name, the fields that a template reads of a value or of its items. */
function fieldsRead(template: string) {
  const listOf = new Map<string, string>();
  const read = (template.match(MARKUP) ?? []).flatMap((markup) => {
    for (const [, variable = '', list = ''] of markup.matchAll(LOOP)) listOf.set(variable, list);
    return Array.from(markup.matchAll(ACCESS), ([, name = '', field, mapped]) => ({
      name: listOf.get(name) ?? name,
      field: field ?? mapped!,
    }));
  });
  return Map.groupBy(read, ({ name }) => name);
}

/** Thousands of calls may ask of one template. */
const remembered = createMemo<ReturnType<typeof fieldsRead>>();

function fieldsOf(template: string, names: Set<string>): string[] {
  if (!template.includes('{')) return [];
  const read = remembered(template, () => fieldsRead(template));
  return [...names].flatMap((name) => read.get(name)?.map(({ field }) => field) ?? []);
}

/** The fields that the `later` calls and `body` read of this result, also once a `Select` has narrowed it. */
export function fieldsWanted(name: string, later: Call[], body: string): string[] {
  const names = new Set([name]);
  const wanted = later.flatMap(({ tool, args, name: stored }) => {
    const isOver = typeof args.each === 'string' && names.has(args.each);
    const fields = stringsIn(args).flatMap((text) => fieldsOf(text, isOver ? new Set([...names, 'item']) : names));
    if (tool === 'Select' && stringsIn(args.from).every((list) => names.has(list))) names.add(stored);
    else names.delete(stored);
    return fields;
  });
  return [...new Set([...wanted, ...fieldsOf(body, names)]).difference(ALWAYS_THERE)];
}
