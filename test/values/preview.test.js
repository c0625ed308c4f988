import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolve } from '../../src/values/names.ts';
import { headOf, preview, readPart } from '../../src/values/preview.ts';
import { seeded } from './arbitraries.js';

const items = Array.from({ length: 100 }, (_, n) => ({
  title: `見出し ${n}`,
  link: `https://a.example/${'k'.repeat(300)}`,
  text: 'word '.repeat(99),
}));
const nextOffset = (page) => Number(/offset: (\d+), limit: \d+\}\]$/.exec(page)?.[1]);

test('a short value is shown whole', () => {
  expect(['hi', { a: 1 }, []].map((value) => preview('r1', value))).toEqual(['hi', '{"a":1}', '[]']);
  expect(preview('r1', [5, 6, 7, 8])).toBe('List of 4\n0. 5\n1. 6\n2. 7\n3. 8');
});

test('a long list gives its size, fields, first items and where to go on', () => {
  const text = preview('r1', items);
  expect(text).toMatch(/^List of 100; fields: title, link, text\n0\. title: 見出し 0 \| link: https:\/\/a.example\/… /);
  expect(text).toContain(`\n${nextOffset(text) - 1}. title`);
  expect(text).not.toContain(`\n${nextOffset(text)}. title`);
});

test('a long text goes on from the line that was cut', () => {
  const text = Array.from({ length: 999 }, (_, n) => `line ${n + 1} of the text`).join('\n');
  const shown = preview('r1', text, 100);
  expect(nextOffset(shown)).toBe(shown.split('\n').length - 1);
  expect(readPart('r1', text, { offset: 2, limit: 1 })).toBe(
    '2\tline 2 of the text\n[997 more lines. Read {file_path: "r1", offset: 3, limit: 100}]',
  );
});

test('no preview passes its budget', async () => {
  const value = fc.oneof(fc.jsonValue(), fc.constantFrom(items, { items }, '語😀'.repeat(9000), ['😀'.repeat(9000)]));
  await fc.assert(
    fc.property(value, fc.integer({ min: 40, max: 2000 }), (json, tokens) => {
      const text = preview('results', json, tokens);
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(tokens * 3);
      expect(text.isWellFormed()).toBe(true);
    }),
    seeded,
  );
});

test('a huge item, of one huge line, can be read to its end', () => {
  const huge = `x${'語😀'.repeat(20_000)}`;
  const scope = { r1: ['small', huge] };
  const [, path] = /file_path: "(.*?)"/.exec(readPart('r1', scope.r1));
  let read = '';
  for (let offset = 1; offset;) {
    const page = readPart(path, resolve(path, scope), { offset });
    expect(Buffer.byteLength(page)).toBeLessThan(24_200);
    expect(page.isWellFormed()).toBe(true);
    read += Array.from(page.matchAll(/^\d+\t(.*)$/gm), ([, line]) => line).join('');
    offset = nextOffset(page);
  }
  expect(read).toBe(huge);
});

test('an offset past the end is refused', () => {
  expect(() => readPart('r1', items, { offset: 100 })).toThrow(/100 items, so offset runs from 0 to 99/);
});

test('headOf gives one line, and whole characters', () => {
  expect(headOf(' a\n\nb ', 10)).toBe('a b');
  expect(headOf('😀😀😀', 4)).toBe('😀…');
  expect(headOf([{ a: 1 }, 2], 40)).toBe('2 items: {"a":1}');
});
