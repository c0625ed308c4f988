import { expect, test } from 'vitest';
import { describeOutput, outputSchema } from '../../src/values/output-schema.ts';
import { useEdaha } from '../support/index.js';

const string = { type: 'string' };
const many = (count, schema) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`f${at}`, schema]));
const object = (properties, more) => ({ type: 'object', properties, ...more });
const counts = { type: 'object', additionalProperties: { type: 'integer' } };
const tree = object({ kids: { type: 'array', items: { $ref: '#' } } });
const nullable = { type: ['string', 'null'] };

/** Each has fields, and an answer that fits them. */
const IN_WORDS = {
  map: [{ votes: counts }, { votes: { tea: 3 } }],
  'deep-map': [{ rows: { type: 'array', items: object({ counts }) } }, { rows: [{ counts: { tea: 3 } }] }],
  open: [{ a: object({ b: string }, { additionalProperties: true }) }, { a: { c: 1 } }],
  bare: [{ a: { type: 'object' } }, { a: { b: 1 } }],
  untyped: [{ a: { description: 'Anything' } }, { a: [1] }],
  'untyped-items': [{ a: { type: 'array' } }, { a: [{ b: 1 }] }],
  'any-value': [{ a: object({ b: true }) }, { a: { b: 1 } }],
  patterned: [{ a: object({ b: string }, { patternProperties: { '^x': string } }) }, { a: { x1: 'y' } }],
  unlisted: [{ a: object({ b: string }, { required: ['c'] }) }, { a: { c: 1 } }],
  recursive: [{ tree }, { tree: { kids: [{ kids: [] }] } }],
  referring: [{ a: { $ref: '#/$defs/b', $defs: { b: string } } }, { a: 'b' }],
  merged: [{ a: { allOf: [object({ b: string }), object({ c: string })] } }, { a: { b: 'b', c: 'c' } }],
  either: [{ a: object({ b: string }, { anyOf: [{ required: ['b'] }] }) }, { a: { b: 'b' } }],
  tuple: [{ a: { type: 'array', prefixItems: [{ type: 'integer' }], items: string } }, { a: [1, 'b'] }],
  optional: [
    { a: object(many(24, string)), b: { ...string, default: '' } },
    { a: {}, b: 'b' },
  ],
  unions: [many(17, nullable), many(17, null)],
};
const STRUCTURED = {
  'most-optional': [{ a: object(many(24, string)) }, { a: {} }],
  'most-unions': [many(16, nullable), many(16, null)],
  choice: [{ a: { oneOf: [{ enum: [1, 2] }, object({ b: { const: 'b' } })] } }, { a: 1 }],
};
const CASES = { ...IN_WORDS, ...STRUCTURED };

const edaha = useEdaha({
  agents: Object.fromEntries(Object.entries(CASES).map(([name, [output]]) => [name, { tools: [], output }])),
  script: ({ agent }) => CASES[agent][1],
});

const answerIn = (report) => JSON.parse(report.replace(/^```.*/gm, ''));

test.each(Object.keys(CASES))('the output %s is answered whole', async (name) => {
  const { report } = await edaha.run(name);
  expect(answerIn(report)).toEqual(CASES[name][1]);
  const [{ schema, system }] = edaha.model.requests;
  expect([!schema, system.includes('must be one JSON object')]).toEqual([name in IN_WORDS, name in IN_WORDS]);
});

test('an answer that was asked for in words is checked, and repaired', async () => {
  edaha.script(({ turn }) => ({ votes: { tea: turn === 1 ? 'three' : 3 } }));
  expect(answerIn((await edaha.run('map')).report)).toEqual({ votes: { tea: 3 } });
  expect(edaha.model.requests[1].latest).toContain('votes.tea');
});

test("in words, a field's references start from the whole schema", () => {
  expect(outputSchema({ tree })).toBeUndefined();
  expect(describeOutput({ tree })).toContain('"items":{"$ref":"#/properties/tree"}');
});
