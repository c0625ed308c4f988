import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { escapeText } from '../../src/values/escape.ts';
import { cleanMarkdown, reportOf } from '../../src/values/markdown.ts';
import { renderReport } from '../../src/values/template.ts';
import { anyText, markupLike, seeded } from './arbitraries.js';
import { hrefsIn, htmlOf, squeezed, tagsIn, textIn } from './shown.js';

const HOSTILE = 'a | b <script> [x](javascript:alert(1)) {{ y }}';
/** Where a browser would go from a page of this site. */
const leavesTheWeb = (href) => {
  const url = URL.parse(href, 'https://site.example/');
  return !/^https?:/i.test(href) && url?.origin !== 'https://site.example';
};
const withoutLinks = (tags) => tags.filter((tag) => tag !== 'a');

describe('renderReport', () => {
  test.each([
    ['paragraph', 'A {{ v }} Z'],
    ['start of a line', 'A\n{{ v }} Z'],
    ['end of a heading', '## A {{ v }}'],
    ['list item', '- {{ v }} Z'],
    ['table cell', '| A | B |\n|-|-|\n| {{ v }} | Z |'],
    ['link text', '[A {{ v }} Z](https://z.example/)'],
    ['code span', 'A `a {{ v }}` Z'],
    ['code span in a link', '[A `a {{ v }}` Z](https://z.example/)'],
    ['code block', '```\nA {{ v }}\n```\nZ'],
    ['quoted code block', '> ```\n> A {{ v }}\n> ```\n\nZ'],
    ['capture', '{% capture c %}| {{ v }} | Z |{% endcapture %}| A | B |\n|-|-|\n{{ c }}'],
  ])('any text in a %s reads back as that text', async (_, template) => {
    const plain = htmlOf(renderReport(template, { v: 'VALUE' }));
    await fc.assert(
      fc.property(anyText, (v) => {
        const report = renderReport(template, { v });
        const html = htmlOf(report);
        expect(textIn(html)).toBe(squeezed(textIn(plain).replace('VALUE', () => v)));
        expect(withoutLinks(tagsIn(html))).toEqual(withoutLinks(tagsIn(plain)));
        expect(hrefsIn(html).filter((href) => !/^(https?|mailto):/.test(href))).toEqual([]);
        expect(cleanMarkdown(report)).toBe(report);
      }),
      seeded,
    );
  });

  test('any text on a line of its own, or through escapeText, makes only paragraphs', async () => {
    await fc.assert(
      fc.property(anyText, (v) => {
        for (const markdown of [renderReport('{{ v }}', { v }), escapeText(v)]) {
          const html = htmlOf(markdown);
          expect(textIn(html)).toBe(squeezed(v));
          expect(withoutLinks(tagsIn(html)).filter((tag) => tag !== 'p')).toEqual([]);
        }
      }),
      seeded,
    );
  });

  test('any URL makes one link, to that URL', async () => {
    await fc.assert(
      fc.property(anyText, (path) => {
        const url = `https://a.example/${path}z`.replaceAll('%', '');
        const html = htmlOf(renderReport('| A |\n|-|\n| [x]({{ url }}) |', { url }));
        expect(hrefsIn(html).map(decodeURIComponent)).toEqual([url]);
        expect(textIn(html)).toBe('A x');
      }),
      seeded,
    );
  });

  test.each([
    'Yen falls (again) #3 - 50% off!',
    'AT&T: snake_case, 2 * 3 > 5, p<0.05 and C:\\Users',
    '円安、再び進む（速報）',
    'https://news.example/rss/a_b-c?oc=5&hl=en#top',
    'https://en.example/wiki/Tokyo_(city)',
  ])('leaves %s as it is', (v) => {
    expect(renderReport('{{ v }}\n\n| {{ v }} |', { v })).toBe(`${v}\n\n| ${v} |`);
  });

  test.each([
    ['[x]({{ v }})', 'https://a.example/_a__b-_c_(d)?e=1&f=2', '[x](https://a.example/_a__b-_c_(d)?e=1&f=2)'],
    ['[x]({{ v }})', 'javascript:alert(1)', 'x'],
    ['[x]({{ v }})', null, 'x'],
    ['[x]({{ v }}#L{{ 12 }})', 'src/my errors.ts', '[x](src/my%20errors.ts#L12)'],
    ['[x](src/{{ v }})', 'a/b.ts', '[x](src/a/b.ts)'],
    ['[x]({{ v }})', '//a.example', 'x'],
    ['[x]({{ v }})', 'java\tscript:alert(1)', 'x'],
    ['[x]\n\n[x]: {{ v }}', 'a.ts', '[x]\n\n[x]: a.ts'],
    ['<{{ v }}>', 'a/b', '&lt;a/b>'],
    ['[x](https://a.example/?q={{ v }})', 'a&b c', '[x](https://a.example/?q=a%26b%20c)'],
    ['[x](https://a.example/?q={{ v | url_encode }})', 'a&b', '[x](https://a.example/?q=a%26b)'],
    ['[x](https://a.example "{{ v }}")', 'a "b"', '[x](https://a.example "a \\"b\\"")'],
    ['https://a.example/{{ v }}', 'b/c d', 'https://a.example/b/c%20d'],
    ['<{{ v }}>', 'https://a.example', '<https://a.example>'],
    ['<{{ v }}>', 'script', '&lt;script>'],
    ['[1]: {{ v }}', 'https://a.example/_a', '[1]: https://a.example/_a'],
    ['**{{ v }}**', ' a\n', '**a**'],
    ['{{ v }}[x](https://a.example)', 'Go!', 'Go\\![x](https://a.example)'],
    ['[x]{{ v }}', '(https://a.example)', '[x]\\(https://a.example)'],
    ['{{ v }}{{ v | replace: "&l", "t;" }}', '&l', '\\&lt;'],
    ['- {{ v }}', 'a\n# b', '- a\n  \\# b'],
    ['{{ v }}. item', 2, '2. item'],
    ['{{ 1 }}. {{ v }}', '# a', '1. \\# a'],
    ['{{ v }}. {{ v }}', 'a\n\nb', 'a b. a b'],
    ['{{ v | escape }}', 'a & b', 'a & b'],
    ['| `{{ v }}` |', 'a|`b`', '| `` a\\|`b` `` |'],
    ['{% echo v %} {% cycle v %}', '*', '\\* \\*'],
    ['<a href="{{ v }}">', '" onclick="x', '&lt;a href="" onclick="x">'],
    ['| {{ v }} |', HOSTILE, '| a \\| b &lt;script> \\[x\\](javascript:alert(1)) {{ y }} |'],
  ])('%s with %j', (template, v, report) => {
    expect(renderReport(template, { v })).toBe(report);
  });

  test('the markdown filter admits cleaned Markdown, and keeps it in its place', () => {
    expect(renderReport('{{ v | markdown }}', { v: '# T\n\n**b** <i>' })).toBe('# T\n\n**b** &lt;i>');
    expect(renderReport('| {{ v | markdown }} |', { v: '**b** | c\nd' })).toBe('| **b** \\| c d |');
    expect(renderReport('{{ v | markdown }}\n\n# Next', { v: '```js\ncut' })).toBe('```js\ncut\n```\n\n# Next');
  });

  test('renders a table of 10,000 rows', () => {
    const rows = Array.from({ length: 10_000 }, (_, n) => ({
      title: `${n} | x`,
      link: `https://a.example/${'k'.repeat(300)}`,
    }));
    const template = '{% for r in rows %}| {{ r.title | truncate: 80 }} | [link]({{ r.link }}) |\n{% endfor %}';
    expect(renderReport(template, { rows }).split('\n')[9999]).toBe(`| 9999 \\| x | [link](${rows[0].link}) |`);
  });
});

describe('cleanMarkdown', () => {
  test('no text gives HTML, an image or a link that is neither http(s) nor relative', async () => {
    const SAFE =
      /^(p|a|em|strong|del|code|pre|h\d|hr|br|ul|ol|li|input|blockquote|table|thead|tbody|tr|th|td|sup|section)$/;
    await fc.assert(
      fc.property(markupLike, markupLike, fc.boolean(), (first, second, github) => {
        const cleaned = cleanMarkdown(first + second);
        const html = htmlOf(cleaned, { github });
        expect(tagsIn(html).filter((tag) => !SAFE.test(tag))).toEqual([]);
        expect(hrefsIn(html).filter(leavesTheWeb)).toEqual([]);
        expect(cleanMarkdown(cleaned)).toBe(cleaned);
      }),
      { ...seeded, numRuns: seeded.numRuns * 3 },
    );
  });

  test.each([
    '# T\r\n\r\n* a\r\n* **b** [c](https://a.example/(d) "e") <https://a.example>\r\n',
    'Use `List<T>` or ``a`<b>``, as [docs](https://a.example)、`<c>` say.',
    '- item\n\n  ```html\n  <b>[x](y)</b>\n  ```\n\ntext\n\n    <indented>\n',
    '| a | b |\n|-|-|\n| `<T>` | `a \\| <U>` |',
    'A note[^1] and a < b. [Update]: it is done\n\n[^1]: Some words here.\n\n[1]: https://a.example',
    '[errors.ts:12](src/errors.ts#L12) [a](./a.ts:3) [b](../b "B") [c](#top) [d](/d?e=f:g) [資料](資料.md) [e](app/(x)/e.ts)',
    'See [the code][1] and [Notes].\n\n[1]: src/errors.ts#L12\n[notes]: NOTES.md',
  ])('keeps %j', (markdown) => {
    expect(cleanMarkdown(markdown)).toBe(markdown);
  });

  test.each([
    ['<img src=x>', '&lt;img src=x>'],
    ['a\n- 2.     <i>', 'a\n- 2.     &lt;i>'],
    ['a|b\n-|-\n\t<i>', 'a|b\n-|-\n\t&lt;i>'],
    ['```a|b\n-|-\n```\n<i>', '```a|b\n-|-\n```\n&lt;i>'],
    ['![chart](https://a.example/c.png)', '[chart](https://a.example/c.png)'],
    ['[x](javascript:alert(1))', '[x]\\(javascript:alert(1))'],
    [
      '[x](javascript&#58;a) [x](javascript\\:a) [x](file:/a)',
      '[x]\\(javascript&#58;a) [x]\\(javascript\\:a) [x]\\(file:/a)',
    ],
    [
      '[x](//a.example) [x](/\\/a.example) [x](/&#47;a.example)',
      '[x]\\(//a.example) [x]\\(/\\/a.example) [x]\\(/&#47;a.example)',
    ],
    ['![chart](c.png)', '[chart](c.png)'],
    ['[Status]: n/a', '[Status]\\: n/a'],
    ['[a](b.ts "`") <i> `', '[a](b.ts "`") &lt;i> `'],
    ['[x]\n\n[x]: data:y', '[x]\n\n[x]\\: data:y'],
    ['| a | b |\n|-|-|\n| ` | <i>` |', '| a | b |\n|-|-|\n| ` | &lt;i>` |'],
    ['[a](https://a.example "`") <i> `', '[a](https://a.example "`") &lt;i> `'],
    ['https://a.example\\<i>', 'https://a.example&lt;i>'],
  ])('cleans %j', (markdown, cleaned) => {
    expect(cleanMarkdown(markdown)).toBe(cleaned);
  });
});

test('reportOf cleans text, and fences any other value', async () => {
  expect(reportOf('<b>')).toBe('&lt;b>');
  await fc.assert(
    fc.property(markupLike, (text) => {
      expect(tagsIn(htmlOf(reportOf({ text })))).toEqual(['pre', 'code']);
    }),
    seeded,
  );
});

test("an unverified link's mark shows after the link, and is no part of its address", () => {
  expect(renderReport('[A]({{ v }}) <{{ v }}>', { v: 'https://z.example/a (unverified)' })).toBe(
    '[A](https://z.example/a) (unverified) <https://z.example/a> (unverified)',
  );
});
