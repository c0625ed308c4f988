import * as fc from 'fast-check';
import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';
import { decodeHTML } from 'entities';
import { expect, test } from 'vitest';
import { blocksOf, line } from '../../src/chat/blocks.ts';
import discord from '../../src/chat/channels/discord.ts';
import lineChannel from '../../src/chat/channels/line.ts';
import slack from '../../src/chat/channels/slack.ts';
import telegram from '../../src/chat/channels/telegram.ts';
import { layOut } from '../../src/chat/layout.ts';
import { markdownCode, markdownSpan } from '../../src/chat/markup.ts';

const SEEDED = { seed: 5, numRuns: 300 };
const MARKS = [
  '*',
  '_',
  '`',
  '```',
  '~',
  '|',
  '[',
  '](',
  ')',
  '<',
  '>',
  '&',
  '&lt;',
  '&#64;',
  '\\',
  '#',
  '- ',
  '!',
  ' ',
];
const WORDS = ['@', 'everyone', 'channel', '<!here>', '<@U1>', 'word', '日本語', '😀', '1. '];
const textOf = (units, maxLength) =>
  fc.array(fc.constantFrom(...units), { maxLength, size: 'max' }).map((all) => all.join(''));

const report = (channel, markdown) =>
  channel
    .compose({ kind: 'report', markdown, isCut: false, link: null, run: { id: '0', agent: 'writer' } })
    .flat()
    .map(({ text }) => text);

test('each service gets its own form', () => {
  const markdown =
    '## News\n\n| Title | Outlet |\n|-|-|\n| [A \\| B](https://example.com/a_(b)) | *Daily* |\n\n1. One\n   - `two`';
  expect(report(slack, markdown)).toEqual([
    '**News**\n\n| Title | Outlet |\n| --- | --- |\n| [A \\| B](https://example.com/a_%28b%29) | *Daily* |\n\n1. One\n\u2003• `two`',
  ]);
  expect(report(discord, markdown)).toEqual([
    '**News**\n\n• A \\| B <https://example.com/a_%28b%29>\n\u2003Outlet: *Daily*\n\n1. One\n\u2003• `two`',
  ]);
  expect(report(telegram, markdown)).toEqual([
    '<b>News</b>\n\n• <a href="https://example.com/a_(b)">A | B</a>\n\u2003Outlet: <i>Daily</i>\n\n1. One\n\u2003• <code>two</code>',
  ]);
  expect(report(lineChannel, markdown)[0]).toMatch(
    /^News\n\n• A \| B https:\/\/example\.com\/a_\(b\) ?\n\u2003Outlet: Daily/,
  );
});

test.each([
  ['Rates rise', '[Rates rise](https://example.com/a)'],
  ['\\[PR\\] Rates', '\\[PR\\] Rates <https://example.com/a>'],
  ['Rates 📈', 'Rates 📈 <https://example.com/a>'],
])('on Discord, which reads no escape or emoji in a link, %s stays text', (title, expected) => {
  expect(report(discord, `[${title}](https://example.com/a)`)).toEqual([expected]);
});

test('emphasis holds beside Japanese punctuation', () => {
  const markdown = '**結論：**これは**「重要」**です';
  expect(report(telegram, markdown)).toEqual(['<b>結論：</b>これは<b>「重要」</b>です']);
  expect(micromark(report(slack, markdown)[0]).replaceAll('\u200b', '')).toBe(
    '<p><strong>結論：</strong>これは<strong>「重要」</strong>です</p>',
  );
});

test('plain text reads back as it was written', async () => {
  const property = fc.property(textOf([...MARKS, ...WORDS], 12), (text) => {
    const html = micromark(markdownSpan({ text }), { extensions: [gfm()], htmlExtensions: [gfmHtml()] });
    expect(
      decodeHTML(html.replace(/^<p>|<\/p>$/g, ''))
        .replaceAll('\u200b', '')
        .trim(),
    ).toBe(text.trim());
  });
  await fc.assert(property, { ...SEEDED, numRuns: 1000 });
});

test('no Markdown makes a mention, however it is spelled or split among styles', async () => {
  const property = fc.property(textOf([...MARKS, ...WORDS, '\n', '\n\n', 'https://example.com/'], 30), (markdown) => {
    for (const text of report(slack, markdown)) expect(text).not.toMatch(/<[!@#]|@(everyone|channel|here)/);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 3000 });
});

test('splitting keeps every character, whole and in order, within the limit', async () => {
  const bare = { longest: 60, span: ({ text }) => text, code: (text) => text };
  const property = fc.property(fc.array(textOf([...WORDS, ' '], 80), { maxLength: 5 }), (texts) => {
    const blocks = texts.map((text, at) => (at % 2 ? { kind: 'code', text } : line([{ text }])));
    const messages = layOut(blocks, bare);
    expect(messages.filter((text) => text.length > 60 || !text.isWellFormed())).toEqual([]);
    expect(messages.join('').replace(/\s/g, '')).toBe(texts.join('').replace(/\s/g, ''));
  });
  await fc.assert(property, SEEDED);
});

test('long code is fenced in each message, and a link too long to send keeps its words', () => {
  const dialect = { longest: 200, span: markdownSpan, code: markdownCode };
  const code = layOut(blocksOf(`~~~\n${'let a = "```";\n'.repeat(50)}~~~`), dialect);
  expect(code.length).toBeGreaterThan(3);
  for (const text of code) expect(text.match(/```/g).length % 2).toBe(0);
  expect(layOut(blocksOf(`[Title](https://example.com/${'a'.repeat(300)})`), dialect)).toEqual(['Title']);
});
