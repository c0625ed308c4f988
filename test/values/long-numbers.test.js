import { expect, test } from 'vitest';
import { parseJson } from '../../src/json.ts';
import { schemaProblem } from '../../src/values/field-schemas.ts';
import { fillInput, outputProblems } from '../../src/values/fields.ts';
import { select } from '../../src/values/select.ts';
import { renderPrompt, renderReport, renderValue } from '../../src/values/template.ts';
import { useEdaha } from '../support/index.js';
import { textAt } from '../workspace/calls.js';

const ID = '1234567890123456789';
const NEXT = '1234567890123456790';
const SHORTER = '999999999999999999';

test.each([
  ID,
  `-${ID}`,
  '9007199254740992',
  `${ID}.0`,
  '1.234567890123456789e18',
  '12345678901234.56789',
  '1e999',
  '1E-999',
])('parseJson keeps %s as text, wherever it stands', (number) => {
  expect(parseJson(` ${number}\n`)).toBe(number);
  expect(parseJson(`{"a":\n[${number}, 1], "b": ${number}}`)).toEqual({ a: [number, 1], b: number });
});

test.each([
  '9007199254740991',
  '0.10000000000000001',
  '0.30000000000000004',
  '1712345678.123456',
  '6.02e23',
  '5e-324',
  '1.50000000000000000000',
  '0.0000000000000000',
])('parseJson reads %s as a number', (number) => expect(parseJson(`[${number}]`)).toEqual([Number(number)]));

test('parseJson keeps a key named __proto__ as a field', () => {
  expect(Object.entries(parseJson(`{"__proto__": {"id": ${ID}}}`))).toEqual([['__proto__', { id: ID }]]);
});

test.each([
  [{ type: 'integer' }, ID],
  [{ type: ['number', 'null'] }, `${ID}.5`],
  [{ type: 'string' }, ID],
  [{ type: 'integer', minimum: 1, maximum: '9223372036854775807', multipleOf: 3 }, ID],
  [{ type: 'integer', enum: [ID] }, ID],
  [{ oneOf: [{ type: 'string' }, { type: 'integer' }] }, ID],
  [
    { type: 'array', items: { $ref: '#/$defs/id' }, uniqueItems: true, $defs: { id: { type: 'integer' } } },
    [ID, NEXT, 1],
  ],
  [{ type: 'object', additionalProperties: { anyOf: [{ type: 'integer' }, { type: 'null' }] } }, { a: ID }],
])('%j takes %j, unchanged', (id, value) => {
  expect(schemaProblem(id)).toBeUndefined();
  expect(fillInput({ id }, { id: value })).toEqual({ id: value });
  expect(outputProblems({ id }, { id: value })).toEqual([]);
});

test.each([
  [{ type: 'integer' }, '42', /Expected "integer"/],
  [{ type: 'integer' }, `${ID}.5`, /whole number/],
  [{ type: 'integer', maximum: 100 }, ID, /maximum 100/],
  [{ type: 'integer', maximum: ID }, NEXT, new RegExp(`maximum ${ID}`)],
  [{ type: 'integer', minimum: 0 }, `-${ID}`, /minimum 0/],
  [{ type: 'integer', multipleOf: 2 }, ID, /multipleOf 2/],
  [{ type: 'array', items: { type: 'integer' } }, [ID, 'seven'], /^id\.1: .*"number"/],
  [{ type: 'boolean' }, ID, /Expected "boolean"/],
])('%j refuses %j', (id, value, problem) => {
  expect(outputProblems({ id }, { id: value })[0]).toMatch(problem);
});

const rows = [NEXT, 5, ID, `-${ID}`, SHORTER, `-${NEXT}`, ID].map((id) => ({ id }));

test.each([
  [{ sort: 'id', unique: 'id' }, [`-${NEXT}`, `-${ID}`, 5, SHORTER, ID, NEXT]],
  [{ where: { id: { gt: ID } } }, [NEXT]],
  [{ where: { id: { lt: `-${ID}` } } }, [`-${NEXT}`]],
  [{ where: { id: NEXT } }, [NEXT]],
])('Select %j goes by every digit', async (options, ids) => {
  expect((await select([rows], options, { now: 0 })).map(({ id }) => id)).toEqual(ids);
});

test.each([
  [`{{ ${ID} }}`, ID],
  [`{% if id == ${ID} %}same{% endif %}{% if id == ${NEXT} %}other{% endif %}`, 'same'],
  [`{{ id > shorter }} {{ id < ${NEXT} }} {{ id <= 5 }} {{ "b" > "a" }}`, 'true true false true'],
  [`{{ rows | where_exp: "r", "r.id > ${ID}" | map: "id" | join }}`, NEXT],
  [`{{ rows | where: "id", ${NEXT} | size }}`, '1'],
  ['{{ rows | sort: "id" | map: "id" | uniq | join }}', `-${NEXT} -${ID} 5 ${SHORTER} ${ID} ${NEXT}`],
  ['{{ rows | map: "id" | sort | last }}', NEXT],
  ['{{ id | plus: 1 }} {{ id | minus: id }} {{ id | modulo: 1000 }} {{ id | round | abs }}', `${NEXT} 0 789 ${ID}`],
  ['{{ "9007199254740991,2" | split: "," | sum }} {{ "1.5,2" | split: "," | sum }}', '9007199254740993 3.5'],
  ['{{ 4294967297 | times: 4294967297 }} {{ rows | sum: "id" }}', '18446744082299486209 2234567890123456793'],
  ['{{ 7 | divided_by: 2 }} {{ 0.5 | plus: 1 }} {{ "b,a" | split: "," | sort | join }}', '3.5 1.5 a b'],
])('%s', (template, text) => {
  expect(renderPrompt(template, { id: ID, shorter: SHORTER, rows }).text).toBe(text);
});

test('an argument and a report keep the digits', () => {
  expect(renderValue({ id: '{{ row.id }}', row: '{{ row }}' }, { row: { id: ID } })).toEqual({
    id: ID,
    row: { id: ID },
  });
  expect(renderReport('Order {{ id }}', { id: ID })).toBe(`Order ${ID}`);
});

const edaha = useEdaha({
  agents: {
    refunder: { tools: [], input: { id: { type: 'integer' } } },
    orders: {
      steps: [
        { WebFetch: { url: 'https://example.com/orders', as: 'orders' } },
        { Select: { from: 'orders', sort: '-id', limit: 1, as: 'newest' } },
        { Agent: { subagent_type: 'refunder', each: 'newest' } },
        { Write: { file_path: 'newest.json', value: 'newest' } },
      ],
      body: 'Order {{ newest[0].id }}',
    },
  },
});

test('a fetched id reaches a child, a file and the report with all its digits', async () => {
  edaha.web({ '*': `[{"id": ${ID}}, {"id": ${NEXT}}]` });
  edaha.script(() => 'Refunded');
  const { id, report } = await edaha.run('orders');
  expect(edaha.model.requests[0].prompt).toContain(NEXT);
  expect(JSON.parse(await textAt(edaha, id, 'newest.json'))).toEqual([{ id: NEXT }]);
  expect(report.trim()).toBe(`Order ${NEXT}`);
});
