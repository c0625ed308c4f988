// Checks the schemas that a file gives its fields.
import { messageOf } from '../errors.ts';
import { isObject, type Json } from '../json.ts';
import { isLongNumber } from '../numbers.ts';
import { kindOf } from './names.ts';
import { matcherOf } from './pattern.ts';
import { innerSchemas, patternsIn } from './subschemas.ts';
import { problemsOf } from './validate.ts';

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const words = (text: string) => text.split(' ');
const isText = (value: Json) => typeof value === 'string';

/** Keywords, what they take, and a test of that. */
const KEYWORDS: [string[], string, (value: Json) => boolean][] = [
  [
    ['type'],
    `one of ${TYPES.join(', ')}`,
    (value) => (Array.isArray(value) ? value : [value]).every((type) => isText(type) && TYPES.includes(type)),
  ],
  [
    ['required'],
    'a list of property names (a field with no default is required already)',
    (value) => Array.isArray(value) && value.every(isText),
  ],
  [
    words('enum anyOf oneOf allOf prefixItems'),
    'a list that is not empty',
    (value) => Array.isArray(value) && value.length > 0,
  ],
  [words('properties patternProperties $defs'), 'a map of schemas', isObject],
  [
    words('minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems'),
    'a number',
    (value) => typeof value === 'number' || isLongNumber(value),
  ],
  [['pattern'], 'a regular expression', isText],
];

function shapeProblem(schema: Json): string | undefined {
  if (!isObject(schema)) return `a schema is a map such as {type: string}, not ${kindOf(schema)}`;
  for (const [keyword, value] of Object.entries(schema)) {
    const [, wanted, test] = KEYWORDS.find(([keywords]) => keywords.includes(keyword)) ?? [];
    if (test && !test(value)) return `${keyword} must be ${wanted}, not ${JSON.stringify(value)}`;
  }
  for (const [path, inner] of innerSchemas(schema)) {
    const problem = typeof inner === 'boolean' ? undefined : shapeProblem(inner);
    if (problem) return `${path}: ${problem}`;
  }
  return undefined;
}

/** What is wrong with one field's schema, if anything. */
export function schemaProblem(schema: Json): string | undefined {
  try {
    const problem = shapeProblem(schema);
    if (problem || !isObject(schema)) return problem;
    patternsIn(schema).forEach(matcherOf);
    // Validating also follows references. `default: null` is how a field is made optional, whatever its type.
    const problems = problemsOf('default', schema, schema.default ?? null);
    return (schema.default ?? null) === null ? undefined : problems[0];
  } catch (error) {
    return messageOf(error).split('\n')[0];
  }
}
