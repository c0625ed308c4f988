// From what a model wrote to its answer.
import { isFault } from '../errors.ts';
import { type Json, parseJson } from '../json.ts';

/** Text with more than this around its JSON is prose that quotes some. */
const LONGEST_REMARK = 1000;
const FENCE = /^[ \t]*(`{3,}|~{3,})(?!`|~)/gm;

function structureIn(text: string): Json | undefined {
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
  const fenced = /(`{3,}|~{3,})(?!`|~)(?:json[c5]?)?\s*(?=[[{])/i.exec(text);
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
  // A line that only leads up to the JSON says nothing of its own.
  const remark = [before.trim().replace(/^.{0,80}[:：]$/, ''), after.trim()].filter(Boolean).join('\n\n');
  const answer = isTyped || remark.length <= LONGEST_REMARK ? structureIn(json) : undefined;
  return answer === undefined ? { answer: text } : { answer, ...(remark && { remark }) };
}

/** Text this long is part of an answer wherever it stands. */
const SUBSTANTIAL = 400;
const ANNOUNCES =
  /^(?:ok|okay|now|first|next|let me|let's|i'll|i will|i am going|i'm going|i need)\b|(?:[:：…]|\.\.\.|ます。)$/i;

/** A few words on what the model is about to do. */
const isAside = (text: string) =>
  text.length < 12 || (text.length < 160 && !text.includes('\n') && ANNOUNCES.test(text));

const wordsOf = (text: string) =>
  new Set(text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[\p{L}\p{N}]+/gu));

function restates(later: Set<string>, earlier: string): boolean {
  const words = wordsOf(earlier);
  return words.intersection(later).size >= words.size * 0.8;
}

/**
 * A model may write its answer, make one more call, and end with a word or with nothing. So the last text is joined by
 * the earlier ones that are longer or substantial, unless a later one says the same.
 */
export function wholeText(texts: string[]): string {
  const last = texts.at(-1) ?? '';
  if (texts.length < 2) return last;
  const kept = [last];
  let said = wordsOf(last);
  for (const text of texts
    .slice(0, -1)
    .map((one) => one.trim())
    .reverse()) {
    if (text.length < Math.min(last.trim().length, SUBSTANTIAL) || isAside(text) || restates(said, text)) continue;
    kept.unshift(text);
    said = said.union(wordsOf(text));
  }
  return kept.filter((text) => text.trim()).join('\n\n');
}
