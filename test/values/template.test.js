import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { holds, namesIn, namesInCondition, renderPrompt, renderUrl, renderValue } from '../../src/values/template.ts';
import { seeded } from './arbitraries.js';

const scope = { name: 'A <b>', input: { count: 3, tags: ['x', 'y'] }, items: [{ n: 1 }, { n: 5 }, {}], 記事: 'k' };
const lenient = { lenient: true };
const prompt = (template, options) => renderPrompt(template, scope, options).text;

describe('namesIn', () => {
  test('gives root names, less those that the template makes', () => {
    expect(
      namesIn('{% assign k = a.b %}{% for x in list %}{{ x[key] }}{{ k }}{{ forloop.index }}{% endfor %}'),
    ).toEqual(['a', 'list', 'key']);
  });

  test('sees names within a quoted expression', () => {
    const template = '{{ items | where_exp: "i", "i.n > input.count" }}';
    expect(namesIn(template)).toEqual(['items', 'input']);
    expect(prompt(template)).toBe('[{"n":5}]');
  });

  test.each([
    ['a\n{{ x | shout }}', /line 2: unknown filter shout/],
    ['a\n\n{% for x in y %}', /line 3: .*not closed/],
    ['{{ x | raw }}', /no raw filter/],
    ['{% include "package.json" %}', /"include" not found/],
    ['{% render "package.json" %}', /"render" not found/],
    ['{{ x }}'.repeat(2001), /2,000 tags/],
  ])('refuses bad template %#, unless lenient', (template, message) => {
    expect(() => namesIn(template)).toThrow(message);
    expect(namesIn(template, lenient)).toEqual([]);
  });
});

describe('renderPrompt', () => {
  test('escapes nothing, prints JSON, and leaves a missing field empty', () => {
    expect(prompt('{{ name }} {{ 記事 }} {{ input }} {% for i in items %}[{{ i.n }}]{% endfor %}')).toBe(
      'A <b> k {"count":3,"tags":["x","y"]} [1][5][]',
    );
  });

  test('an unknown name is an error that lists the known ones', () => {
    expect(() => prompt('{{ nmae }}')).toThrow(/"nmae".*name, input, items/);
    expect(() => prompt('{{ constructor }}')).toThrow(/Unknown name/);
  });

  test('a value is never a template, and shows only its own fields', () => {
    expect(renderPrompt('{{ v }}{{ v.constructor }}', { v: '{{ v }}' }).text).toBe('{{ v }}');
  });

  test('a capture is text to filters and conditions', () => {
    expect(
      prompt(
        '{% capture c %}{{ input.count }}x{% endcapture %}{{ c | upcase }} {{ c.size }}{{ c | size }} {% if c == "3x" %}same{% endif %}',
      ),
    ).toBe('3X 22 same');
    expect(prompt('{% capture c %} {% endcapture %}{% if c == blank %}blank{% endif %}')).toBe('blank');
  });

  test('leaves its scope alone', () => {
    const own = {};
    renderPrompt('{% increment n %}{% assign m = 1 %}', own);
    expect(own).toEqual({});
  });

  test.each([
    ['<a style={{ color: "red" }}>', ['{{ color: "red" }}']],
    ['${{ secrets.KEY }}', ['{{ secrets.KEY }}']],
    ['int a[2][2] = {{1, 2}, {3, 4}};', ['{{1, 2}, {3, 4}}']],
    ['{% for u in users %}{{ u }}{% endfor %}', ['{% for u in users %}', '{{ u }}', '{% endfor %}']],
    ['{% if name %} {% break %}', ['{% if name %}', '{% break %}']],
    ['{{ name | shout }}', ['{{ name | shout }}']],
    ['{{ name.toUpperCase() }}', ['{{ name.toUpperCase() }}']],
    ['open {{ and {%', ['{{', '{%']],
  ])('lenient: %s stays as typed', (sample, unknown) => {
    expect(renderPrompt(`{{ name }} ${sample} {{ input.count }}`, scope, lenient)).toEqual({
      text: `A <b> ${sample} 3`,
      unknown,
    });
  });

  test('lenient: sound Liquid still runs', () => {
    const template =
      '{% assign k = 2 %}{% for i in items %}{% if i.n %}{{ i.n | times: k }}{{ z }}{% else %}-{% endif %}{% endfor %}{"a":{{ k }}}{% raw %}{{ name }}{% endraw %}';
    expect(prompt(template, lenient)).toBe('2{{ z }}10{{ z }}-{"a":2}{{ name }}');
    expect(namesIn(template, lenient)).toEqual(['items', 'z']);
  });

  test('lenient: text that names nothing known comes through whole', async () => {
    const fragment = fc.constantFrom(
      '{{',
      '}}',
      '{%',
      '%}',
      '{',
      '}',
      '-',
      ' ',
      '\n',
      '"',
      "'",
      '|',
      'x',
      'if x',
      'endif',
      'else',
      'raw',
      'for a in b',
    );
    await fc.assert(
      fc.property(fc.array(fragment, { maxLength: 16, size: 'max' }), (parts) => {
        expect(prompt(`${parts.join('')}{{ input.count }}`, lenient)).toBe(`${parts.join('')}3`);
      }),
      seeded,
    );
  });

  test.each([
    [
      'nested loops',
      '{% assign r = (1..2000) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}',
      /million steps/,
    ],
    ['a huge range', '{% for a in (1..9999999999) %}{% endfor %}', /10 million/],
    [
      'a doubling capture',
      '{% assign c = "xx" %}{% for a in (1..99) %}{% capture c %}{{ c }}{{ c }}{% endcapture %}{% endfor %}',
      /million/,
    ],
    [
      'a doubling string',
      '{% assign c = name %}{% for a in (1..99) %}{% assign c = c | append: c %}{% endfor %}',
      /10 million/,
    ],
    [
      'a doubling list',
      '{% assign c = items %}{% for a in (1..99) %}{% assign c = c | push: c %}{% endfor %}{{ c }}',
      /10 million/,
    ],
    ['endless output', `{% for a in (1..99999) %}${'x'.repeat(1000)}{% endfor %}`, /16 million/],
  ])('refuses %s', (_, template, message) => {
    expect(() => prompt(template)).toThrow(
      expect.objectContaining({ name: 'Fault', message: expect.stringMatching(message) }),
    );
  });
});

test('renderValue keeps the type of a lone expression', () => {
  const json = {
    limit: '{{ input.count }}',
    in: ['{{ input.tags }}', 'n={{ input.count }}', 7],
    none: '{{ input.x }}',
    text: '{{ "3" }}',
  };
  expect(renderValue(json, scope)).toEqual({ limit: 3, in: [['x', 'y'], 'n=3', 7], none: null, text: '3' });
  expect(renderValue(['{{ x }}', '{{ items.size }}'], scope, lenient)).toEqual(['{{ x }}', 3]);
});

test.each([
  ['{{ base }}', 'https://a.example/x?y=%20'],
  ['{{ base }}&q={{ q }}', 'https://a.example/x?y=%20&q=%E6%97%A5%20%26%2F'],
  ['https://a.example/{{ q | url_encode }}', 'https://a.example/%E6%97%A5+%26%2F'],
])('renderUrl %s', (template, url) => {
  expect(renderUrl(template, { base: 'https://a.example/x?y=%20', q: '日 &/' })).toBe(url);
});

test('a condition may come with or without braces', () => {
  expect(
    ['items.size > 2', '{{ items.size > 3 }}', 'input.x', 'name contains "b" and input.count == 3'].map((when) =>
      holds(when, scope),
    ),
  ).toEqual([true, false, false, true]);
  expect(namesInCondition('{{ a.size > b }}')).toEqual(['a', 'b']);
  expect(() => holds('nope', scope)).toThrow(/Unknown name "nope"/);
});

test.each(['{{ a }} > 1', '', 'a = 1', 'a && b', 'a >', 'a b', 'a === 1'])('%j is not a condition', (when) => {
  expect(() => namesInCondition(when)).toThrow(expect.objectContaining({ name: 'Fault' }));
});
