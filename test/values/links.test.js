import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalLink, citedLinks, linksIn, markUnverified, notAmong } from '../../src/values/links.ts';
import { renderReport } from '../../src/values/template.ts';
import { seeded } from './arbitraries.js';

const A = 'https://a.example/x';

test('canonicalLink drops tracking and nothing else', () => {
  expect(canonicalLink('HTTPS://A.example/x?utm_source=a&id=a%20b&fbclid=1#v2')).toBe(`${A}?id=a%20b#v2`);
  expect(canonicalLink(`${A}?at_medium=RSS`)).toBe(A);
  expect(canonicalLink('Note: text')).toBe('Note: text');
});

test.each([
  [`See ${A}.`, [A]],
  [`(${A}), **${A}**`, [A]],
  [`[${A}](${A}_(y)_)`, [A, `${A}_(y)_`]],
  [`「${A}」、${A}2。`, [A, `${A}2`]],
  [`{"a":"https:\\/\\/a.example\\/x?b=1\\u0026c=2","d":"${A}\\nmore"}`, [`${A}?b=1&c=2`, A]],
  [{ deep: [{ link: `${A}_` }, 'ftp://a.example http://'] }, [`${A}_`]],
])('linksIn %j', (value, links) => {
  expect(linksIn(value)).toEqual(links);
});

test('a cited link is seen in any spelling, and one in code is not cited', () => {
  const answer = `${A}/#top ${A}?utm_medium=x ${A}を参照 \`${A}2\` ${A}3\n\n\`\`\`\n${A}4\n\`\`\``;
  expect(notAmong(citedLinks(answer), [A])).toEqual([`${A}3`]);
  expect(notAmong(citedLinks({ link: A }), linksIn(`詳細は${A}をご覧ください`))).toEqual([]);
  expect(notAmong(citedLinks(`${A}/日本 ${A}?id=2`), [`${A}/`, `${A}?id=1`])).toHaveLength(2);
});

test('a link that a report encoded is still the one that was seen', async () => {
  const path = fc.string({ unit: fc.constantFrom(...'a_-*~()[]|&=?/.,!日'.split(''), '%20', '&amp;') });
  await fc.assert(
    fc.property(path, (tail) => {
      const link = new URL(`${A}/${tail}`).href;
      const report = renderReport('[x]({{ link }})', { link });
      expect(notAmong(citedLinks(report), linksIn({ link }))).toEqual([]);
      expect(markUnverified(report, notAmong(citedLinks(report), []))).toBe(`${report} (unverified)`);
    }),
    seeded,
  );
});

test.each([
  [`See ${A}. And ${A}2`, `See ${A} (unverified). And ${A}2`],
  [`| [${A}](${A} "t") | <${A}> |`, `| [${A}](${A} "t") (unverified) | <${A}> (unverified) |`],
  [`\`${A}\` [\`c\`](${A})`, `\`${A}\` [\`c\`](${A}) (unverified)`],
  [`[a][1] [2]\n\n[1]: ${A}\n[2]: ${A}2`, `[a][1] (unverified) [2]\n\n[1]: ${A}\n[2]: ${A}2`],
])('markUnverified %j', (markdown, marked) => {
  expect(markUnverified(markdown, [A])).toBe(marked);
  expect(markUnverified(marked, [A])).toBe(marked);
});
