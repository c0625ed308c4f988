// From what a model wrote to its answer.
import { isFault } from '../errors.ts';
import { type Json, parseJson } from '../json.ts';

/** Text with more than this around its JSON, or with headings or lists, is prose that quotes some. */
const LONGEST_REMARK = 600;
const PROSE = /^(?:#{1,6}|\d\.|[-*]) [^]*^(?:#{1,6}|\d\.|[-*]) /m;
const FENCE = /^[ \t]*(`{3,}|~{3,})(?!`|~)/gm;
/** A second value, such as a correction, leaves in doubt which is the answer. */
const OTHER_JSON = /\{\s*"[^"\n]{1,200}"\s*:|\[\s*"[^"\n]{0,200}"\s*[,\]]/;
/** What follows these words only shows a form. */
const EXAMPLE = /(?:\b(?:example|for instance|e\.g\.|would (?:be|look like)(?: this)?)|例|例えば|たとえば)[:：,、]?$/i;

/** The value of a text that is one JSON object or list. */
export function structureIn(text: string): Json | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return parseJson(text);
  } catch (error) {
    if (isFault(error)) return undefined;
    throw error;
  }
}

/** The text before, within and after its only fence, or else its lines from the first bracket to the last. */
function partsOf(text: string): string[] | undefined {
  const fenced = /(?<![`~])(`{3,}|~{3,})(?!`|~)(?:json[c5]?)?\s*(?=[[{])/i.exec(text);
  if (fenced) {
    const end = text.lastIndexOf(fenced[1]!);
    const start = fenced.index + fenced[0].length;
    const [before, after] = [text.slice(0, fenced.index), text.slice(end + fenced[1]!.length)];
    return end < start || before.search(FENCE) >= 0 ? undefined : [before, text.slice(start, end), after];
  }
  const start = text.search(/^[[{]/m);
  const end = Math.max(text.lastIndexOf('}'), text.lastIndexOf(']')) + 1;
  const isWholeLines = start >= 0 && /^[ \t]*(?:\r?\n|$)/.test(text.slice(end));
  return isWholeLines ? [text.slice(0, start), text.slice(start, end), text.slice(end)] : undefined;
}

/** One JSON object or array, fenced or not, becomes a value, and `remark` has what stood around it. */
export function readAnswer(text: string, isTyped = false): { answer: Json; remark?: string } {
  const whole = structureIn(text);
  if (whole !== undefined) return { answer: whole };
  const [before = '', json = '', after = ''] = partsOf(text.trim()) ?? [];
  const remark = [before.trim(), after.trim()].filter(Boolean).join('\n\n');
  const isProse = !isTyped && (remark.length > LONGEST_REMARK || PROSE.test(remark));
  const isInDoubt = OTHER_JSON.test(remark) || EXAMPLE.test(before.trim());
  const answer = isProse || isInDoubt ? undefined : structureIn(json);
  return answer === undefined ? { answer: text } : { answer, ...(remark && { remark }) };
}

/** Such a remark only leads up to its JSON. */
export const isLeadIn = (remark: string): boolean =>
  /^(?:(?:sure|ok|okay)\W+)?(?:here(?: is|['’]s| are| it is| you go)(?: \w+){0,3}|json|result|answer|output|以下.{0,12}|.{0,8}結果(?:です)?)?[:：.。]?$/i.test(
    remark,
  );

const LONGEST_ASIDE = 160;
/** Text this long is part of an answer wherever it stands. */
const SUBSTANTIAL = 400;
const ANNOUNCES =
  /\b(?:let me|let['’]s|I['’]ll|I will|I(?: am|['’]m) going to|I need to)\b|^(?:now )?(?:look|check|search|read|fetch|writ|sav|start|work|runn)ing\b|\bam \w+ing\b.*\bnow\b|(?:[:：…]|\.\.\.|(?:[しみべ]|いき)ます。)$/iu;
const CLOSES =
  /^\W*(?:all |that['’]s |it['’]s |task |file )?(?:done|finished|saved|written|noted)\b|\b(?:confirms (?:it|this|that|my \w+)\W*$|(?:see|as|the|summary|answer) above|nothing (?:new|more|to add)|that['’]s (?:all|it)|I(?: have|['’]ve)? (?:saved|wrote|written))|^以上|上記の(?:とおり|通り)|(?:保存|確認|完了)(?:し|でき)ました/i;

const isShort = (text: string) => text.length < LONGEST_ASIDE && !text.includes('\n');
const announces = (text: string) => isShort(text) && ANNOUNCES.test(text);

/** It says what the model is about to do, and besides that at most a word such as "Good." */
export const isAside = (text: string): boolean =>
  !text ||
  (announces(text) &&
    text.split(/(?<=[.!?] |。)/).every((part) => announces(part.trim()) || /^\p{L}+[.!] $/u.test(part)));

/** It only says that the answer has been given. */
export const isClosing = (text: string): boolean => !text.trim() || (isShort(text.trim()) && CLOSES.test(text.trim()));

const wordsOf = (text: string) =>
  new Set(text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[\p{L}\p{N}]+/gu));

/**
 * A model may write its answer, make one more call, and end with a closing word or with nothing. Its earlier texts are
 * then part of its answer, as a substantial one always is. `rest` has any other that said more than the last did.
 */
export function wholeText(texts: string[]): { text: string; rest: string[] } {
  const last = texts.at(-1) ?? '';
  const ending = last.trim();
  const earlier = [...new Set(texts.slice(0, -1).map((text) => text.trim()))].filter((text) => !isAside(text));
  if (!earlier.length) return { text: last, rest: [] };
  // A value or a verdict may be read by a program, so nothing is joined to it.
  if (typeof readAnswer(ending).answer !== 'string')
    return { text: last, rest: earlier.filter(({ length }) => length >= SUBSTANTIAL) };
  const said = wordsOf(ending);
  const isNew = (text: string) => wordsOf(text).difference(said).size > wordsOf(text).size / 5;
  const least = /\s|。/.test(ending) ? Math.min(SUBSTANTIAL, Math.max(80, ending.length * 3)) : Infinity;
  const told = isClosing(ending) ? earlier : earlier.filter((text) => !announces(text) && isNew(text));
  const { parts = [], others = [] } = Object.groupBy(told, (text) =>
    isClosing(ending) || text.length >= least ? 'parts' : 'others',
  );
  const text = parts.length ? [...parts, ending].filter(Boolean).join('\n\n') : last;
  return { text, rest: others.filter(({ length }) => length > ending.length) };
}
