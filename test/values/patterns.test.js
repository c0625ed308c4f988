import { expect, test } from 'vitest';
import { schemaProblem } from '../../src/values/field-schemas.ts';
import { outputProblems } from '../../src/values/fields.ts';
import { useEdaha } from '../support/index.js';

const BACKTRACKS = '^(a+)+$';
/** A backtracking engine would take 2^60 steps. */
const NEAR_MISS = `${'a'.repeat(60)}!`;

const edaha = useEdaha({
  agents: {
    coder: {
      tools: [],
      input: { seed: { type: 'string', pattern: BACKTRACKS, default: 'a' } },
      output: { code: { type: 'string', pattern: BACKTRACKS } },
    },
  },
});

const passes = (schema, value) => !outputProblems({ value: schema }, { value }).length;

test('an answer or an input that nearly matches is refused, and the server goes on', async () => {
  edaha.script(({ turn }) => ({ code: turn === 1 ? NEAR_MISS : 'aaa' }));
  expect((await edaha.run('coder')).report).toContain('"code": "aaa"');
  expect(edaha.model.requests[1].latest).toContain('code: String does not match pattern');
  expect((await edaha.request('POST', '/runs', { agent: 'coder', input: { seed: NEAR_MISS } })).status).toBe(400);
});

test.each([
  [{ patternProperties: { [BACKTRACKS]: true }, additionalProperties: false }, { aa: 1 }, { [NEAR_MISS]: 1 }],
  [{ propertyNames: { pattern: BACKTRACKS } }, { aa: 1 }, { [NEAR_MISS]: 1 }],
  [{ contains: { $ref: '#/$defs/a' }, $defs: { a: { pattern: BACKTRACKS } } }, ['aa'], [NEAR_MISS]],
  [{ pattern: '^(?=(a+)+$)a' }, 'aa', NEAR_MISS],
  [{ format: 'url' }, 'https://a.example/b?c', `http://${NEAR_MISS} `],
])('%j is checked without backtracking', (schema, good, bad) => {
  expect([passes(schema, good), passes(schema, bad)]).toEqual([true, false]);
});

test.each([
  'b',
  '^\\s*\\S+$',
  '^.+$',
  '^\\p{Script=Hiragana}+$',
  '^[\\u3040-\\u309f/]+$',
  '(?<!a)b',
  '^(?=.*\\d)(?!.*[(|)])(a|b).+$',
  '^(?!a|b)',
])('%s matches what it does in JavaScript', (pattern) => {
  const texts = ['', 'ab', 'b', 'a1', 'b1)', 'c1', '\u3000あ', 'あ/', 'あい', 'a\r', 'b\n'];
  expect(texts.filter((text) => passes({ pattern }, text))).toEqual(
    texts.filter((text) => new RegExp(pattern, 'u').test(text)),
  );
});

test.each([
  { pattern: '(a)\\1' },
  { propertyNames: { pattern: 'a(?=b)' } },
  { patternProperties: { '^(?=a)b|c': true } },
])('%j is an error with a remedy', (schema) =>
  expect(schemaProblem(schema)).toMatch(/cannot be run .* Use allOf, not or maxLength/),
);
