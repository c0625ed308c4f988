// Which agent `edaha run` was asked for.
import type { Listing } from '../library/listing.ts';
import { Fault } from '../errors.ts';
import { MAIN } from '../library/built-in.ts';
import type { Fields, Library } from '../library/definition.ts';
import { describeProblems } from '../library/describe-problems.ts';
import { folded } from '../library/fold.ts';
import { nearest, suggestion } from '../library/nearest.ts';
import { blockingProblems, definitionOf, whyUnknown } from '../library/reach.ts';
import { pathTo } from './definitions.ts';

export interface Roster {
  names: string[];
  /** The inputs of the agent that answers to this name. Throws if its files have errors. */
  inputsOf(name: string): Fields | undefined;
  whyUnknown(name: string): string;
  /** Throws if an agent cannot be folded. */
  foldWarnings(root: string, fold: string[]): string[];
}

export const localRoster = (library: Library, folder: string): Roster => ({
  names: [...library.agents.keys(), ...[...library.skills.keys()].map((name) => `/${name}`)],
  inputsOf(name) {
    const errors = blockingProblems(library, name);
    if (errors.length === 0) return definitionOf(library, name)?.input;
    throw new Fault(`${name} cannot run.\n${describeProblems(errors, pathTo(folder))}`, 'bad_definitions');
  },
  whyUnknown: (name) => whyUnknown(library, name),
  foldWarnings: (root, fold) => (fold.length ? folded(library, root, fold).warnings : []),
});

export function remoteRoster({ agents, skills }: Listing): Roster {
  const inputs = new Map<string, Fields>([
    [MAIN, {}],
    ...agents.map(({ name, input }) => [name, input] as const),
    ...skills.map(({ name, input }) => [`/${name}`, input] as const),
  ]);
  const names = [...inputs.keys()];
  return {
    names,
    inputsOf: (name) => inputs.get(name),
    whyUnknown: (name) => `There is no agent "${name}". ${suggestion(name, names)}`,
    foldWarnings: (_root, fold) => (fold.length ? ['With --url, a fold is not checked for overlapping tools.'] : []),
  };
}

/** Spaces or a script that has none make a sentence. Anything else, or anything close to a name, was meant as one. */
const isSentence = (text: string, names: string[]) =>
  /[^!-~]/.test(text.trim()) && !nearest(text.normalize('NFKC'), names);

/** `AGENT [PROMPT]`, `/skill [ARGUMENTS]` quoted or not, or a prompt alone, which goes to `main`. */
export function chooseRoot(args: string[], roster: Roster): { agent: string; prompt: string; fields: Fields } {
  const [first = '', ...rest] = args;
  const [, skill, skillArguments = ''] = /^(\/[^\s/]+)\s+(.*)$/s.exec(first) ?? [];
  if (skill) return chooseRoot([skill, skillArguments, ...rest], roster);

  const fields = roster.inputsOf(first);
  if (fields) return { agent: first, prompt: rest.join(' '), fields };
  if (rest.length === 0 && isSentence(first, roster.names)) return chooseRoot([MAIN, first], roster);
  throw new Fault(`${roster.whyUnknown(first)}\nIf it is a prompt, name its agent: edaha run ${MAIN} "…"`, 'not_found');
}
