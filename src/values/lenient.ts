import { isFault } from '../errors.ts';
import { parse, requireModestSize } from './liquid.ts';
import { createMemo } from './memo.ts';

/** Splits text into prose (even places) and markup (odd places). An opener with no end is markup by itself. */
const MARKUP =
  /(\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}|\{\{(?!\{)(?:(?!\{[{%]).)*?\}\}|\{%(?:(?!\{[{%]).)*?%\}|\{[{%](?!\{))/s;
const BLOCKS = new Set(['if', 'unless', 'case', 'for', 'capture', 'comment']);
const BRANCHES = new Set(['else', 'elsif', 'when']);

const tagOf = (markup: string) => /^\{%-?\s*(\w+)/.exec(markup)?.[1] ?? '';

/** The places of each block's own tags, from its opener to its end, by the place of its opener. */
function blocksOf(parts: string[]): Map<number, number[]> {
  const blocks = new Map<number, number[]>();
  const open: { tag: string; start: number; places: number[] }[] = [];
  for (const [place, part] of parts.entries()) {
    const tag = tagOf(part);
    if (BLOCKS.has(tag)) open.push({ tag, start: place, places: [place] });
    if (BRANCHES.has(tag)) open.at(-1)?.places.push(place);
    const ended = open.findLastIndex((block) => tag === `end${block.tag}`);
    const [block] = ended < 0 ? [] : open.splice(ended);
    if (block) blocks.set(block.start, [...block.places, place]);
  }
  return blocks;
}

function tryParse(source: string) {
  try {
    return parse(source);
  } catch (error) {
    if (isFault(error)) return undefined;
    throw error;
  }
}

interface Tamed {
  /** A sound template that prints whatever it cannot fill in as it was typed. */
  source: string;
  unknown: string[];
}

function rewrite(template: string, names?: string[]): Tamed {
  requireModestSize(template);
  const parts = template.split(MARKUP);
  const blocks = blocksOf(parts);
  const live = new Set<number>();
  const known = new Set(names);
  const loops: { variable: string; end: number }[] = [];

  for (let place = 1; place < parts.length; place += 2) {
    const markup = parts[place] ?? '';
    const places = blocks.get(place) ?? [place];
    const unit = tryParse(places.map((at) => parts[at]).join(''));
    const around = loops.filter(({ end }) => end > place);
    const isKnown = (name: string) =>
      !names || known.has(name) || around.some(({ variable }) => name === variable || name === 'forloop');
    if (!unit?.names.every(isKnown)) continue;
    // `{{1, 2}}` is valid Liquid, but far more likely code. So is a stray `{% break %}`, which would end the text.
    if (markup.startsWith('{{') && !unit.names.length) continue;
    if (['break', 'continue'].includes(tagOf(markup)) && !around.length) continue;
    for (const at of places) live.add(at);
    for (const name of unit.locals) known.add(name);
    const variable = /^\{%-?\s*for\s+(\S+)/.exec(markup)?.[1];
    if (variable) loops.push({ variable, end: Math.max(...places) });
  }

  const asTyped = (text: string) => text.replace(/\{(?=[{%]|$)/g, '{{ "{" }}');
  return {
    source: parts.map((part, place) => (live.has(place) ? part : asTyped(part))).join(''),
    unknown: [...new Set(parts.filter((_, place) => place % 2 && !live.has(place)))],
  };
}

const tamed = createMemo<Tamed>();

/** For text that a model wrote, where braces may be code. Without `names`, every name counts as known. */
export const tame = (template: string, names?: string[]): Tamed =>
  tamed(`${names?.join() ?? '*'}\n${template}`, () => rewrite(template, names));
