// The question that a prompt wants put to the person, and what follows from the answer.
import { textOf } from '../json.ts';
import type { Brief } from './brief.ts';
import { placeholder } from './invent.ts';
import type { ModelRequest } from './request.ts';

const MOST_COPIES = 10;

/** From a sentence such as "Ask for the size (small or large), with large as the default". */
export function questionIn({ instructions }: Brief) {
  const sentences = instructions.split(/\n|(?<=\.) /);
  const sentence = [/AskUserQuestion/, /\bask\b/i].flatMap((word) => sentences.filter((one) => word.test(one)))[0];
  if (!sentence) return undefined;
  const [, about, listed] = /(?:\bfor (the [\w ]+) )?\(([^()]+,[^()]+)\)/.exec(sentence) ?? [];
  const labels = listed
    ?.replaceAll('`', '')
    .split(/,\s*(?:or )?|\s+or\s+/)
    .slice(0, 4) ?? ['Go on', 'Stop'];
  const named = /(\w+) as \w+ default|default(?: is|:)? (\w+)/.exec(sentence)?.slice(1) ?? [];
  return {
    question: placeholder(about ? `Choose ${about}.` : sentence),
    options: labels.map((label) => ({ label })),
    default: labels.find((label) => named.includes(label)),
  };
}

/** The option that an input gives, that the person chose, or that the task names alone. */
export function choiceMade({ history }: ModelRequest, brief: Brief): string | undefined {
  const answers = history
    .filter(({ name }) => name === 'AskUserQuestion')
    .map(({ text }) => text.split(/\n|: /).at(-1));
  const given = [...Object.values(brief.fields).map(textOf), ...answers];
  const labels = questionIn(brief)?.options.map(({ label }) => label) ?? [];
  const words = new Set(brief.subject.split(/\W+/));
  const named = labels.filter((label) => words.has(label));
  return labels.find((label) => given.includes(label)) ?? (named.length === 1 ? named[0] : undefined);
}

/** How many children go with that option, as in "3 for small". */
export function copiesWanted(request: ModelRequest, brief: Brief): number | undefined {
  const choice = choiceMade(request, brief);
  const amount = brief.instructions.matchAll(/\b([1-9]\d*) for (\w+)/g).find(([, , option]) => option === choice)?.[1];
  return amount ? Math.min(Number(amount), MOST_COPIES) : undefined;
}
