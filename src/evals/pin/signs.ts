// Signs that a model's calls depended on the day's data. Their absence proves nothing.
import { type Json, leavesOf } from '../../json.ts';
import type { CallView, NodeDetail } from '../../tree/views.ts';
import { readAnswer } from '../../values/answer.ts';
import { rootOf } from '../../values/names.ts';
import { headOf } from '../../values/preview.ts';
import { MARKUP, namesIn } from '../../values/template.ts';
import { callsOf } from '../records.ts';

/** Their arguments are the model's own words, or their results are for it to read. */
const THINKING_TOOLS = ['Edit', 'MultiEdit', 'Bash', 'Skill', 'AskUserQuestion'];
const NAME_KEYS = ['from', 'each', 'value', 'file_path'];
/** These say how to call, and hold no data. */
const PLAIN_KEYS = ['as', 'from', 'each', 'value', 'subagent_type', 'description', 'model', 'sort', 'unique', 'expect'];
const QUOTED = /"([^"]*)"|'([^']*)'/g;
const WORDS = /[^\s|]*[\p{L}\p{N}][^|\n]*/gu;
const DATE = /\b(?:19|20)\d\d(?:[-/.]\d\d?[-/.]\d\d?|年\d\d?月)|\b\d\d?,? (?:[A-Z][a-z]+ )?(?:19|20)\d\d\b/g;
/** Text that shares this many bytes with the data was copied. Shorter text must be a whole argument, phrase or cell. */
const COPIED_BYTES = 24;
const SHORTEST_COPY = 3;

const textsIn = (value: Json | undefined): string[] =>
  leavesOf(value).flatMap((leaf) => (typeof leaf === 'string' || typeof leaf === 'number' ? String(leaf) : []));

export function namesUsedBy({ args }: CallView): string[] {
  const named = NAME_KEYS.flatMap((key) => textsIn(args[key])).map(rootOf);
  return [...named, ...textsIn(args).flatMap((text) => namesIn(text, { lenient: true }))];
}

/** What a call says in so many words: everything but names and markup, though with the strings that markup quotes. */
function literalsOf({ args }: CallView): string[] {
  const texts = Object.entries(args).flatMap(([key, value]) => (PLAIN_KEYS.includes(key) ? [] : textsIn(value)));
  return texts.flatMap((text) => {
    const quoted = (text.match(MARKUP) ?? []).flatMap((markup) =>
      Array.from(markup.matchAll(QUOTED), ([, a, b]) => a ?? b ?? ''),
    );
    return [...(text.replace(MARKUP, '\n').match(WORDS) ?? []), ...quoted].map((phrase) => phrase.trim());
  });
}

/** Hiragana and punctuation are mostly grammar, which any two sentences share, so they count as Latin letters do. */
const weightOf = (character: string) => (/[\p{sc=Hiragana}\p{P}]/u.test(character) ? 1 : Buffer.byteLength(character));

function* stretchesOf(literal: string): Generator<string> {
  if (literal.length >= SHORTEST_COPY) yield literal;
  yield* literal.match(/\S*\d{3}\S*/g) ?? [];
  const characters = Array.from(literal);
  for (let from = 0, to = 0, bytes = 0; to < characters.length;) {
    bytes += weightOf(characters[to++]!);
    for (; bytes >= COPIED_BYTES; bytes -= weightOf(characters[from++]!)) yield characters.slice(from, to).join('');
  }
}

/** What a node is told on every day. Its system prompt also gives the day's date. */
const standingPromptOf = ({ system }: NodeDetail) => system.replace(/^Today is .* \(UTC\)\.$/m, '');

function copiedText(node: NodeDetail): string | undefined {
  const own = standingPromptOf(node).toLowerCase();
  const isNew = (text: string) => !own.includes(text.toLowerCase());
  let seen = [node.task.prompt, ...textsIn(node.task.input)].join('\n').toLowerCase();
  for (const { calls } of node.turns) {
    for (const literal of calls.flatMap(literalsOf)) {
      const copy = stretchesOf(literal).find((text) => seen.includes(text.toLowerCase()) && isNew(text));
      if (copy) return `it copied "${headOf(copy, 60)}" from its task or from a result`;
      const date = literal.match(DATE)?.find(isNew);
      if (date) return `it wrote the date ${date} as fixed text`;
    }
    // The names of fields are the shape of the data, not the data.
    seen += calls
      .map(
        ({ preview }) => `\n${preview?.replace(/"?\w+"?:(?!\/\/)|; fields: .*|\[.*Read \{.*\]/g, ' ').toLowerCase()}`,
      )
      .join('');
  }
  return undefined;
}

function unusedResult(node: NodeDetail): string | undefined {
  const unused = new Set<string>();
  for (const call of callsOf(node).toSorted((a, b) => Number(a.tool === 'Return') - Number(b.tool === 'Return'))) {
    for (const name of namesUsedBy(call)) unused.delete(name);
    if (unused.has(call.name)) break;
    if (call.tool !== 'Return' && call.tool !== 'Write') unused.add(call.name);
  }
  const [name] = unused;
  return name && `it left the result "${name}" unused, and may have written what it saw there as fixed text`;
}

/** Having seen that a list was empty, a model skips what it would have done with the items. */
function skippedOnEmpty(node: NodeDetail): string | undefined {
  const empty = node.turns
    .slice(0, -1)
    .flatMap(({ calls }) => calls)
    .filter(({ preview }) => preview === '[]');
  if (!empty.length) return undefined;
  const calls = callsOf(node);
  const sign = `it saw that "${empty[0]!.name}" was empty, and`;
  if (node.tools.includes('Agent') && !calls.some(({ tool }) => tool === 'Agent')) return `${sign} started no child`;
  const derived = new Set(empty.map(({ name }) => name));
  for (const call of calls)
    if (call.preview === '[]' && namesUsedBy(call).some((name) => derived.has(name))) derived.add(call.name);
  const template = textsIn(calls.find(({ tool }) => tool === 'Return')?.args.template).join('');
  const itemsShown = (template.match(MARKUP) ?? [])
    .filter((markup) => !/^\{%-?\s*(if|elsif|unless)\b|\bsize\b/.test(markup))
    .join('');
  const isShown = (name: string) => itemsShown.split(/[^\p{L}\p{N}_-]+/u).includes(name);
  const hidden = namesIn(template, { lenient: true }).find((name) => derived.has(name) && !isShown(name));
  return hidden && `${sign} wrote a template that would never show the items of "${hidden}"`;
}

/** Having read a list, a model may write its length as a number, or take its items by their places. */
function fittedToList(node: NodeDetail): string | undefined {
  const numbersIn = (text: string) => text.match(/(?<![\w.,:/-])\d+(?![\w)/-]|[.,:]\S|\. )/g) ?? [];
  const own = new Set(numbersIn(standingPromptOf(node)));
  const lengths = new Map<string, number>();
  for (const { calls } of node.turns) {
    for (const call of calls) {
      const places = textsIn(call.args).flatMap((text) => [...text.matchAll(/([\p{L}\p{N}_-]+)\[[1-9]\d*\]/gu)]);
      const place = places.find(([, name]) => lengths.has(name!));
      if (place) return `it took ${place[0]} by its position, after reading the list`;
      const numbers = call.tool === 'Return' ? literalsOf(call).flatMap(numbersIn) : [];
      for (const [name, length] of lengths)
        if (length > 1 && numbers.includes(`${length}`) && !own.has(`${length}`))
          return `it wrote ${length}, the length of "${name}", as fixed text`;
    }
    for (const { name, preview } of calls) {
      const length = lengthOf(preview ?? '');
      if (length !== undefined) lengths.set(name, length);
    }
  }
  return undefined;
}

function lengthOf(preview: string): number | undefined {
  const told = /^List of (\d+)/.exec(preview)?.[1];
  const whole = told ? undefined : readAnswer(preview).answer;
  return told ? Number(told) : Array.isArray(whole) ? whole.length : undefined;
}

/** A model reads its inputs and acts on them. Steps heed only those that they name. */
export function ignoredInput(node: NodeDetail, inputs: string[]): string | undefined {
  const code = callsOf(node).flatMap(({ args }) => [
    ...NAME_KEYS.flatMap((key) => textsIn(args[key])),
    ...textsIn(args).flatMap((text) => text.match(MARKUP) ?? []),
  ]);
  const uses = code.flatMap((text) => [...text.matchAll(/(?<![\w.])input\b(?:(?:\.|\[["'])([\p{L}\p{N}_-]+))?/gu)]);
  const ignored = inputs.find((input) => !uses.some(([, name = input]) => name === input));
  return ignored && `no call names its input "${ignored}", so steps would do the same whatever it is`;
}

function judgement(node: NodeDetail): string | undefined {
  const calls = callsOf(node);
  const thinking = calls.find(
    ({ tool, args }) => THINKING_TOOLS.includes(tool) || (tool === 'Write' && 'content' in args),
  );
  const failed = calls.find(({ status }) => status !== 'done');
  if (!node.turns.at(-1)?.calls.some(({ tool }) => tool === 'Return')) return 'its answer is its own words';
  if (node.turns.some(({ searches }) => searches.length)) return 'it searched the web, which only a model can';
  if (node.turns.slice(1).some(({ said }) => said.length)) return 'it was told more along the way';
  if (thinking) return `its ${thinking.tool} call holds its own judgement`;
  if (failed) return `its ${failed.tool} call failed, so what followed was its way round that`;
  return calls.some(({ args }) => 'pick' in args) ? 'it picked items by position, after reading them' : undefined;
}

/** Why this node's calls must not be replayed on other data. */
export const signOfFrozenData = (node: NodeDetail): string | undefined =>
  judgement(node) ?? unusedResult(node) ?? copiedText(node) ?? skippedOnEmpty(node) ?? fittedToList(node);
