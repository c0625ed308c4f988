// Every name that `steps` and their answer use must have been stored by then.
import { isFault } from '../errors.ts';
import { isObject, type Json } from '../json.ts';
import { secondsOf } from '../values/duration.ts';
import { isName, rootOf } from '../values/names.ts';
import { hasMarkup, MARKUP, namesIn, namesInCondition } from '../values/template.ts';
import type { Fields } from './definition.ts';
import type { Path } from './frontmatter.ts';
import { suggestion } from './nearest.ts';
import { lineInBody, type Source } from './source.ts';
import type { Step } from './steps.ts';

/** The arguments that are a stored result's name, where any other is text. */
const NAME_ARGUMENTS = new Set(['Select.from', 'Return.value', 'Write.value']);
/** Steps of these alone leave nothing behind but their answer. */
const ONLY_READING = new Set(['Read', 'Glob', 'Grep', 'LS', 'Select', 'WebFetch', 'WebSearch']);
const INPUT_FIELD = /(?<![\w.-])input\.([\p{L}_][\p{L}\p{N}_-]*?)(?=-?(?:[^\p{L}\p{N}_-]|$))/gu;

export const isTemplate = (value: unknown): boolean => typeof value === 'string' && hasMarkup(value);

function* textsIn(value: Json, path: Path): Generator<[string, Path]> {
  if (typeof value === 'string') yield [value, path];
  else if (Array.isArray(value)) for (const [at, inner] of value.entries()) yield* textsIn(inner, [...path, at]);
  else if (isObject(value)) for (const [key, inner] of Object.entries(value)) yield* textsIn(inner, [...path, key]);
}

export function checkStepNames(source: Source, steps: Step[], input: Fields): void {
  const stored = new Set(['input', 'prompt']);
  const later = new Set(steps.map(({ call }) => call.args.as));

  /** `placeOf` is given the word at fault, or else the message, which may name a line. */
  function check(
    text: string,
    read: (text: string) => string[],
    placeOf: (clue: string) => Path | number,
    item = false,
  ) {
    try {
      const names = read(text);
      for (const name of names.filter((one) => !stored.has(one) && !(item && one === 'item'))) {
        let remedy = suggestion(name, stored);
        if (later.has(name)) remedy = 'It is stored only later. Move the step that stores it up.';
        if (name === 'item') remedy = 'It exists only in the arguments of a call with "each".';
        source.error(placeOf(name), `Unknown name "${name}". ${remedy}`);
      }
      const code = read === namesIn ? (text.match(MARKUP) ?? []).join('') : text;
      const used = names.includes('input') ? [...code.replaceAll(/"[^"]*"|'[^']*'/g, '').matchAll(INPUT_FIELD)] : [];
      for (const name of new Set(used.map((match) => match[1] ?? ''))) {
        if (name in input || name === 'size' || !Object.keys(input).length) continue;
        const remedy = `Declare it under "input". ${suggestion(name, Object.keys(input))}`;
        source.error(placeOf(`input.${name}`), `Unknown input "${name}". ${remedy}`);
      }
    } catch (error) {
      if (!isFault(error)) throw error;
      source.error(placeOf(error.message), error.message);
    }
  }

  for (const [at, { call, place }] of steps.entries()) {
    const { as, ...args } = call.args;
    if (call.when !== undefined) check(call.when, namesInCondition, () => [...place, 'when']);
    for (const [text, path] of textsIn(args, [])) {
      const argument = `${call.tool}.${String(path[0])}`;
      const isEach = path[0] === 'each';
      const here = () => [...place, ...path];
      if (isTemplate(text)) check(text, namesIn, here, !isEach && 'each' in args);
      else if (isEach || NAME_ARGUMENTS.has(argument)) check(text, (name) => [rootOf(name)], here);
      else if (argument === 'Select.since') check(text, (span) => (secondsOf(span), []), here);
    }
    if (typeof as === 'string' && (!isName(as) || as === 'prompt')) {
      source.error(
        [...place, 'as'],
        `"${as}" cannot name a result. Use letters, digits and "_", and no word that templates use, such as input, item or prompt.`,
      );
    }
    stored.add(typeof as === 'string' ? as : `r${at + 1}`);
  }

  const end = steps.findIndex(({ call }) => call.tool === 'Return' && call.when === undefined && !call.optional);
  const unreached = end >= 0 && steps[end + 1];
  if (unreached)
    source.warn(unreached.place, 'This step comes after a Return. Move it up, or give the Return a "when".');
  if (end >= 0) return;
  const report = steps.every(({ call }) => ONLY_READING.has(call.tool)) ? source.error : source.warn;
  if (!source.body)
    report(['steps'], 'The answer will be empty. End with a Return, or write a template below the frontmatter.');
  check(source.body, namesIn, (clue) => {
    const line = /\bline:? ?(\d+)/.exec(clue)?.[1];
    if (line) return source.bodyLine + Number(line) - 1;
    const uses = (markup: string) =>
      markup
        .split(clue)
        .slice(0, -1)
        .some((before) => !/[\w.]$/.test(before));
    return lineInBody(source, source.body.matchAll(MARKUP).find(([markup]) => uses(markup))?.index ?? 0);
  });
}
