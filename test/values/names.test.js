import { expect, test } from 'vitest';
import { isName, resolve, rootOf } from '../../src/values/names.ts';

const scope = {
  a: [{ b: null }],
  reviews: [{ findings: [1, 2] }, { error: 'down' }, { findings: [3] }],
  failed: [{ error: 'down' }],
};

test('follows paths', () => {
  expect(resolve('a.0.b', scope)).toBe(null);
  expect(resolve('a[0]', scope)).toEqual({ b: null });
  expect(resolve('reviews.*.findings', scope)).toEqual([1, 2, 3]);
  expect(resolve('failed.*.findings', scope)).toEqual([]);
  expect(rootOf('reviews.*.findings')).toBe('reviews');
});

test.each([
  ['b', /Unknown name "b". Known names: a, reviews/],
  ['reviews.*.finding', /no item has the field "finding". Fields: findings/],
  ['toString', /Unknown name/],
  ['a.length', /a is a list of 1 and has no "length"/],
  ['a.0.constructor', /Fields: b/],
])('refuses %s', (path, message) => {
  expect(() => resolve(path, scope)).toThrow(message);
});

test('a name is a word that Liquid can read', () => {
  expect(['r1', 'feed_us', 'feed-us', '記事'].filter(isName)).toHaveLength(4);
  expect(['', 'input', 'item', 'nil', '1a', 'a.b', 'a b', '__proto__'].filter(isName)).toEqual([]);
});
