// A schema's patterns meet text from models and feeds, so they run on RE2, which never backtracks.
import type * as re2js from 're2js';
import { Fault, messageOf } from '../errors.ts';
import { createMemo } from './memo.ts';

type Matcher = (text: string) => boolean;

const REMEDY = `Patterns run in linear time, so they have no back-reference, no count over 1000, and no look-ahead \
except directly after a leading ^. Use allOf, not or maxLength instead.`;

/** Escapes, classes, and the characters that give a pattern its structure. */
const STRUCTURE = /\\.|\[(?:\\.|[^\]\\])*\]|[()|]/gs;

function compile(source: string): Matcher {
  // RE2 is large and most schemas have no pattern. Unlike `import()`, this loads it within a synchronous check.
  const { RE2JS } = require('re2js') as typeof re2js;
  const translated = RE2JS.translateRegExp(new RegExp(source, 'u')).replace(
    /(?<=\\[pP]\{)(?:Script|sc|General_Category|gc)=/g,
    '',
  );
  const regex = RE2JS.compile(translated, /\(\?<[=!]/.test(source) ? RE2JS.LOOKBEHINDS : 0);
  return (text) => regex.test(text);
}

/** RE2 has no look-ahead, but `^(?=A)(?!B)C` only says that the text starts with A, not with B, and with C. */
function compileWithLookaheads(source: string): Matcher {
  const conditions: Matcher[] = [];
  let rest = 1;
  let depth = 0;
  for (const { 0: mark, index } of source.matchAll(STRUCTURE)) {
    if (mark === '(') depth++;
    if (mark === '|' && !depth) return compile(source);
    if (mark !== ')' || --depth) continue;
    const [, sign, inner] = /^\(\?([=!])(.*)$/s.exec(source.slice(rest, index)) ?? [];
    if (!sign) continue;
    const starts = compile(`^(?:${inner})`);
    conditions.push((text) => starts(text) === (sign === '='));
    rest = index + 1;
  }
  conditions.push(compile(`^${source.slice(rest)}`));
  return (text) => conditions.every((holds) => holds(text));
}

const matchers = createMemo<Matcher>();

/** Tells whether a text holds a match of this JavaScript pattern. */
export const matcherOf = (pattern: string): Matcher =>
  matchers(pattern, () => {
    const { source } = new RegExp(pattern, 'u');
    try {
      return /^\^\(\?[=!]/.test(source) ? compileWithLookaheads(source) : compile(source);
    } catch (error) {
      throw new Fault(`the pattern ${pattern} cannot be run (${messageOf(error)}). ${REMEDY}`);
    }
  });
