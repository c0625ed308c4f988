import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isFault } from '../../src/errors.ts';
import { readFeed } from '../../src/feeds/read.ts';

const read = (text, options) => readFeed(Buffer.from(text), options);
const escape = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const rss = (items, head = '<title>Heron Post</title><link>https://heron.example/</link>') =>
  `<rss version="2.0"><channel>${head}${items.map((item) => `<item>${item}</item>`).join('')}</channel></rss>`;
const atom = (entry) =>
  `<feed xmlns="http://www.w3.org/2005/Atom"><title>Heron Post</title><entry>${entry}</entry></feed>`;
const jsonFeed = (item) =>
  JSON.stringify({ version: 'https://jsonfeed.org/version/1.1', title: 'Heron Post', language: 'en', items: [item] });
const itemOf = (fields) => read(rss([fields]))[0];

describe('formats', () => {
  const item = {
    title: 'Mill reopens',
    description: 'The wheel turns again.',
    link: 'https://heron.example/mill',
    source: 'Heron Post',
    published: '2026-03-02T09:30:00.000Z',
    language: 'en',
  };
  const head = '<title>Heron Post</title><link>https://heron.example/</link>';
  const fields = `<title>${item.title}</title><link>${item.link}</link><description>${item.description}</description>`;
  const rss2 = rss([`${fields}<pubDate>Mon, 02 Mar 2026 10:30:00 +0100</pubDate>`], `${head}<language>en</language>`);

  test.each(
    Object.entries({
      'RSS 2.0': rss2,
      'RSS 0.91': `<?xml version="1.0"?><!DOCTYPE rss PUBLIC "-//Netscape Communications//DTD RSS 0.91//EN" "rss.dtd">${rss2}`,
      'RSS with a BOM, CRLF and a trailer': `\uFEFF\r\n<!-- made today -->${rss2.replaceAll('><', '>\r\n<')}<script>a<b`,
      'RSS 1.0, with its own prefixes': `<r:RDF xmlns:r="urn:rdf" xmlns:d="http://purl.org/dc/elements/1.1/">
        <channel>${head}<d:language>en</d:language></channel>
        <item>${fields}<d:date>2026-03-02T09:30Z</d:date></item></r:RDF>`,
      Atom: `<a:feed xmlns:a="http://www.w3.org/2005/Atom" xml:lang="en" xml:base="https://heron.example/a/">
        <a:title>Heron Post</a:title><a:entry><a:title>Mill reopens</a:title>
        <a:link rel="replies" href="replies"/><a:link href="../mill"/>
        <a:updated>2026-04-01T00:00:00Z</a:updated><a:published>2026-03-02T18:30:00+09:00</a:published>
        <a:content type="xhtml"><div><p>The <b>wheel</b> turns</p><p>again.</p></div></a:content></a:entry></a:feed>`,
      'JSON Feed': jsonFeed({
        title: item.title,
        url: item.link,
        content_html: `<p>${item.description}</p>`,
        date_published: item.published,
      }),
    }),
  )('reads %s', (_, text) => expect(read(text)).toEqual([item]));

  test('a feed without items is an empty list', () => expect(read(rss([]))).toEqual([]));

  test("a header's charset beats the declaration, which beats UTF-8", () => {
    const declared = (encoding) => `<?xml version="1.0" encoding="${encoding}"?>${rss(['<title>Café</title>'])}`;
    expect(readFeed(Buffer.from(declared('ISO-8859-1'), 'latin1'))[0].title).toBe('Café');
    expect(read(declared('ISO-8859-1'), { contentType: 'text/xml; charset="utf-8"' })[0].title).toBe('Café');
    expect(readFeed(Buffer.from(`\uFEFF${declared('UTF-16')}`, 'utf16le'))[0].title).toBe('Café');
  });
});

describe('text', () => {
  test('markup in a headline stays text', () => {
    const title = 'a | b <script> [x](javascript:…) {{ y }}';
    const feeds = [
      rss([`<title>${escape(title)}</title>`]),
      rss([`<title><![CDATA[${title}]]></title>`]),
      atom(`<title>${escape(title)}</title>`),
      atom(`<title type="html">${escape(escape(title))}</title>`),
      jsonFeed({ title }),
    ];
    expect(feeds.map((feed) => read(feed)[0].title)).toEqual(feeds.map(() => title));
  });

  test.each([
    ['007', '007'],
    ['Oats &amp;amp; rye, caf&eacute;&#146;s', 'Oats & rye, café’s'],
    ['Q&A: is 1 < 2? It <3s you', 'Q&A: is 1 < 2? It <3s you'],
    ['&lt;b&gt;Mill&lt;/b&gt; news<br>today', 'Mill news today'],
    ['The &lt;b&gt; element', 'The <b> element'],
    ['\n  Two <![CDATA[parts]]>\u0008\n', 'Two parts'],
  ])('title %j', (stated, title) => expect(itemOf(`<title>${stated}</title>`).title).toBe(title));

  test.each([
    ['<p>Raw<br>HTML, isn\'t it <img src="a.png" alt="a > b">', "Raw HTML, isn't it"],
    [escape('<style>p{}</style><!-- x --><p>Use List&lt;T&gt; or Set<T></p>'), 'Use List<T> or Set<T>'],
    [escape(escape('<p>Twice &amp; more</p>')), 'Twice & more'],
    [escape('Cut off <a href="https://heron.exa'), 'Cut off'],
    ['Mill reopens after the flood', 'Mill reopens after the flood'],
    ['mill reopens.', ''],
    ['1', ''],
  ])('description %j', (stated, description) => {
    expect(itemOf(`<title>Mill reopens</title><description>${stated}</description>`).description).toBe(description);
  });

  test('the content stands in for a description that says nothing', () => {
    const fields = '<title>Mill</title><description>Mill</description><content:encoded>It turns.</content:encoded>';
    expect(itemOf(fields).description).toBe('It turns.');
  });

  test('expands a plain entity that the feed declares', () => {
    expect(read(`<!DOCTYPE rss [<!ENTITY who "Heron">]>${rss(['<title>&who; wins</title>'])}`)[0].title).toBe(
      'Heron wins',
    );
  });
});

describe('source', () => {
  test('moves out of the headline, and a list of headlines is no description', () => {
    const list = '<ol><li><a href="/1">Tolls - again</a>&nbsp;<font>Reed - East</font></li><li>Tolls rise</li></ol>';
    const fields = `<title>Tolls - again - Reed - East</title><source>Reed - East</source><description>${escape(list)}</description>`;
    expect(itemOf(fields)).toMatchObject({ title: 'Tolls - again', source: 'Reed - East', description: '' });
  });

  test("moves out of the description where that is the feed's habit", () => {
    const sources = (...texts) =>
      read(rss(texts.map((text) => `<description>${text}</description>`))).map((item) => [
        item.source,
        item.description,
      ]);
    expect(sources('[Reed Daily] Rain came.', '[Video] Rain went.')).toEqual([
      ['Reed Daily', 'Rain came.'],
      ['Heron Post', '[Video] Rain went.'],
    ]);
    expect(sources('[Opinion] Rain is good.', 'Sun.', 'Wind.')[0]).toEqual(['Heron Post', '[Opinion] Rain is good.']);
  });

  test.each([
    ['Latest stories - The Heron Post', 'The Heron Post'],
    ['World | HeronPost RSS', 'HeronPost'],
    ['Heron: Top stories', 'Heron'],
    ['Birds - a diary', 'Birds - a diary'],
    ['', 'heronpost.example'],
  ])("falls back to the outlet in the feed's title %j", (title, source) => {
    const head = `<title>${title}</title><link>https://www.heronpost.example/</link>`;
    expect(read(rss(['<title>Mill</title>'], head))[0].source).toBe(source);
  });
});

test.each([
  ['<link> /a?b=1&copy=2&amp;amp;c=3 </link>', 'https://heron.example/a?b=1&copy=2&c=3'],
  ['<link>https://heron.example/a b</link>', 'https://heron.example/a%20b'],
  ['<link>javascript:alert(1)</link>', ''],
  ['<guid>https://heron.example/g</guid>', 'https://heron.example/g'],
  ['<guid>1234</guid>', ''],
  ['<guid isPermaLink="false">https://heron.example/g</guid>', ''],
  ['<enclosure url="https://heron.example/a.mp3"/>', 'https://heron.example/a.mp3'],
])('link %s', (fields, link) => expect(itemOf(`<title>Mill</title>${fields}`).link).toBe(link));

test.each([
  ['Mon, 2 Mar 26 09:30 EST', '2026-03-02T14:30'],
  ['Mon, 02 March 2026 09:30:00+0530', '2026-03-02T04:00'],
  ['Mon, 02 Mar 2026 09:30:00 GMT+9', '2026-03-02T00:30'],
  ['Thu, 02 Jul 2026 09:30:00 CEST', '2026-07-02T07:30'],
  ['Monday, March 2, 2026 - 12:30 AM', '2026-03-02T00:30'],
  ['Mon Mar 02 09:30:00 +0100 2026', '2026-03-02T08:30'],
  ['mar, 01 dic 2026 09:30:00 -0300', '2026-12-01T12:30'],
  ['2026-03-02 09:30:00', '2026-03-02T09:30'],
  ['2026年3月2日 09:30 JST', '2026-03-02T00:30'],
  ['2026-03-02', '2026-03-02T00:00'],
  ['1772443800', '2026-03-02T09:30'],
  ['30 Feb 2026 09:30 GMT', null],
  ['02 Mar 2026 09:30 XYZ', null],
  ['01/02/2026', null],
  ['issue 12', null],
])('date %s', (stated, minute) => {
  expect(itemOf(`<title>Mill</title><pubDate>${stated}</pubDate>`).published).toBe(minute && `${minute}:00.000Z`);
});

describe('what is no feed', () => {
  const withEntities = (entities, title) => `<!DOCTYPE rss [${entities}]>${rss([`<title>${title}</title>`])}`;

  test.each([
    [/HTML page/, '<!doctype html><title>Sorry</title><item>'],
    [/HTML page/, '<?xml version="1.0"?><html><body>Sorry</body></html>'],
    [/empty/, ' \n'],
    [/not RSS/, 'Service unavailable'],
    [/<Error>/, '<Error><Code>Denied</Code></Error>'],
    [/no <channel>/, '<rss version="2.0"/>'],
    [/not a JSON Feed/, '{"items": []}'],
    [/not well-formed/, rss(['<title>Mill'])],
    [/in terms of one another/, withEntities('<!ENTITY a "ha"><!ENTITY b "&a;&a;">', '&b;')],
    [/expand to more than/, withEntities(`<!ENTITY a "${'ha'.repeat(2500)}">`, '&a;'.repeat(1000))],
    [/more than 50000/, rss(Array.from({ length: 50_001 }, () => ''))],
    [/between two elements/, rss([], 'text<!-- -->'.repeat(50_000))],
    [/more than 500000 tags/, rss([`<title>${'<'.repeat(500_000)}</title>`])],
  ])('is refused with %s', (cause, text) => expect(() => read(text)).toThrow(cause));

  test('a long field is cut, and its unclosed tags make no loose text', () => {
    const body = `<p>${'word '.repeat(100_000)}<br>end`;
    const items = read(rss([`<description>${body}</description>`, '<title>B</title>']));
    expect(items.map(({ title, description }) => title + description.slice(-8))).toEqual(['word wo…', 'B']);
  });

  const feeds = [
    rss(['<title><![CDATA[A]]></title>', '<title>B</title>']),
    atom('<title>A</title>'),
    jsonFeed({ title: 'A' }),
  ];

  test('a feed cut at any point is refused', () => {
    for (const feed of feeds) {
      for (let end = 0; end < feed.length; end++) {
        expect(() => read(feed.slice(0, end))).toThrow(expect.objectContaining({ name: 'Fault' }));
      }
    }
  });

  test('a damaged feed gives items or a Fault', async () => {
    const damage = fc.constantFrom('<', '>', '"', '&', '</item>', '<![CDATA[', '<!--', '<__proto__>', '<a b="', '\0');
    const survives = (feed, at, piece) => {
      try {
        return Array.isArray(read(feed.slice(0, at) + piece + feed.slice(at)));
      } catch (error) {
        return isFault(error);
      }
    };
    const property = fc.asyncProperty(fc.constantFrom(...feeds), fc.nat(200), damage, async (...values) => {
      expect(survives(...values)).toBe(true);
    });
    await fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
