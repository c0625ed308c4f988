import { expect, test } from 'vitest';
import { readAnswer } from '../../src/values/answer.ts';
import { schemaProblem } from '../../src/values/field-schemas.ts';
import { describeFields, fillInput, inputFromItem, outputProblems } from '../../src/values/fields.ts';
import { outputSchema } from '../../src/values/output-schema.ts';

const fields = {
  title: { type: 'string' },
  count: { type: 'integer', minimum: 1, default: 5 },
  rows: {
    type: 'array',
    items: { type: 'object', properties: { kind: { enum: ['a', 'b'] } }, required: ['kind'] },
    default: [],
  },
};

test('fillInput adds defaults', () => {
  expect(fillInput(fields, { title: 't', count: null })).toEqual({ title: 't', count: 5, rows: [] });
  expect(fillInput({}, { any: 1 })).toEqual({ any: 1 });
});

test.each([
  [{}, /title: Missing; give string/],
  [{ title: 't', count: 0 }, /count: 0 is less than 1/],
  [{ title: 't', rows: [{ kind: 'c' }] }, /^Bad input. rows\.0\.kind: .*"a","b"/],
  [{ titel: 't' }, /Unknown input: titel. Declared inputs: title, count, rows/],
])('fillInput refuses %j', (given, message) => {
  expect(() => fillInput(fields, given)).toThrow(message);
});

test('an item fills only what is declared', () => {
  expect(inputFromItem(fields, { title: 't', link: 'l' })).toEqual({ title: 't' });
  expect(inputFromItem(fields, 't')).toEqual({ title: 't' });
  expect(inputFromItem({ a: {}, b: {} }, 't')).toEqual({});
});

test('outputProblems', () => {
  expect(outputProblems(fields, { title: 't' })).toEqual([]);
  expect(outputProblems(fields, { title: 1, count: 'x' })).toEqual([
    expect.stringMatching(/^title: /),
    expect.stringMatching(/^count: /),
  ]);
  expect(outputProblems(fields, 'done')[0]).toMatch(/is text; give a JSON object/);
});

test('outputSchema closes objects, and moves bounds into descriptions', () => {
  const schema = outputSchema(fields);
  expect(schema).toMatchObject({ type: 'object', required: ['title'], additionalProperties: false });
  expect(schema.properties.rows.items.additionalProperties).toBe(false);
  expect(schema.properties.count).toEqual({ type: 'integer', description: expect.stringContaining('minimum: 1') });
});

test('describeFields', () => {
  expect(describeFields(fields)).toBe('{title: string, count?: integer, rows?: {kind: "a" | "b"}[]}');
});

test('sound schemas have no problem', () => {
  expect([...Object.values(fields), { type: 'string', default: null }].filter(schemaProblem)).toEqual([]);
});

test.each([
  ['string', /a map such as/],
  [{ type: 'array', items: { type: 'text' } }, /items: type must be one of/],
  [{ type: 'string', required: true }, /required must be a list/],
  [{ type: 'string', pattern: '(' }, /regular expression/],
  [{ type: 'integer', default: 'five' }, /^default: /],
  [{ $ref: '#/$defs/none' }, /\$ref/],
])('schemaProblem %j', (schema, message) => {
  expect(schemaProblem(schema)).toMatch(message);
});

test('readAnswer reads an object or a list, fenced or not', () => {
  const parseAnswer = (text) => readAnswer(text).answer;
  expect([' {"a":1}\n', '```json\r\n{"a":1}\r\n```', '```\n[1]\n```'].map(parseAnswer)).toEqual([
    { a: 1 },
    { a: 1 },
    [1],
  ]);
  const texts = ['42', '"a"', '[1] is a note', 'Here: {"a":1}', '{"a":', '['.repeat(50_000) + ']'.repeat(50_000)];
  expect(texts.map(parseAnswer)).toEqual(texts);
});

test.each([
  '```json\n{"title":"Draft"}\n```\nCorrection: {"title":"Final"}',
  'At first I had {"title":"Draft"}.\n```json\n{"title":"Final"}\n```',
  '```json\n["a"]\n```\nSorry, I meant ["a", "b"].',
  'There is no text to work on. The format would be:\n```json\n{"title":"Draft"}\n```',
  'Send me the text, and I will answer in JSON. For example:\n{"title":"Draft"}',
  '本文がありません。出力例：\n```json\n{"title":"Draft"}\n```',
])('readAnswer takes no value that is corrected or only an example: %j', (text) => {
  expect([readAnswer(text), readAnswer(text, true)]).toEqual([{ answer: text }, { answer: text }]);
});

test('readAnswer takes a value whose remark only has brackets or mentions an example', () => {
  const remark = 'I left out the example in [1], and the {name} placeholder.';
  expect(readAnswer(`${remark}\n\`\`\`json\n{"title":"Final"}\n\`\`\``)).toEqual({
    answer: { title: 'Final' },
    remark,
  });
});
