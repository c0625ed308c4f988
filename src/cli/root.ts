// Which agent `edaha run` was asked for.
import { Fault } from '../errors.ts';
import { MAIN, MAIN_AGENT } from '../library/built-in.ts';
import type { Fields, Library } from '../library/definition.ts';
import { describeProblems } from '../library/describe-problems.ts';
import { folded } from '../library/fold.ts';
import type { Listing } from '../library/listing.ts';
import { verdictOn } from '../library/matching.ts';
import { nearest, suggestion } from '../library/nearest.ts';
import { blockingProblems, definitionOf, reachedWarnings, whyUnknown } from '../library/reach.ts';
import { usesPrompt } from '../library/uploads.ts';
import { pathTo } from './definitions.ts';
import { nameOfFolder } from './settings.ts';

export interface Roster {
  names: string[];
  /** The inputs of the agent that answers to this name. Throws if its files have errors. */
  inputsOf(name: string): Fields | undefined;
  /** Whether a model drives this root, and may read this file when it is told of it. */
  mayRead(root: string, file: string): boolean;
  /** Why a prompt may have no effect on this root. */
  promptWarning(root: string): string | undefined;
  whyUnknown(name: string): string;
  /** Of the files that a run of this root can reach, ready to print. */
  warnings(root: string): string;
  /** Throws if an agent cannot be folded. */
  foldWarnings(root: string, fold: string[]): string[];
}

const hasRead = ({ steps, tools }: { steps?: unknown; tools: string[] }) => !steps && tools.includes('Read');

export const localRoster = (library: Library, folder: string): Roster => ({
  names: [...library.agents.keys(), ...[...library.skills.keys()].map((name) => `/${name}`)],
  inputsOf(name) {
    const errors = blockingProblems(library, name);
    if (errors.length === 0) return definitionOf(library, name)?.input;
    throw new Fault(`${name} cannot run.\n${describeProblems(errors, pathTo(folder))}`, 'bad_definitions');
  },
  mayRead(root, file) {
    const agent = definitionOf(library, root)!;
    const rules = [...library.rules, ...(agent.rules ?? [])];
    return hasRead(agent) && !verdictOn(rules, { tool: 'Read', on: 'read', names: [file] });
  },
  promptWarning: (root) =>
    usesPrompt(definitionOf(library, root)!)
      ? undefined
      : `your prompt has no effect, as ${root} runs steps and none of them uses {{ prompt }}.`,
  whyUnknown: (name) =>
    `${whyUnknown(library, name)}\nedaha read ${nameOfFolder(folder)}; --agents DIR names another folder.`,
  warnings: (root) => describeProblems(reachedWarnings(library, root), pathTo(folder)),
  foldWarnings: (root, fold) => (fold.length ? folded(library, root, fold).warnings : []),
});

export function remoteRoster({ agents, skills, problems }: Listing): Roster {
  const entries = new Map([
    ...agents.map((entry) => [entry.name, entry] as const),
    ...skills.map((entry) => [`/${entry.name}`, entry] as const),
  ]);
  const find = (name: string) => entries.get(name) ?? (name === MAIN ? MAIN_AGENT : undefined);
  const names = [...new Set([MAIN, ...entries.keys()])];

  /** A listing does not say who starts whom, so a root that delegates is taken to reach its whole team. */
  function warnings(name: string) {
    const { file, team, tools } = find(name)!;
    const delegates = tools.includes('Agent') || tools.includes('Skill');
    const isApart = (entry: { file: string; team: string }) =>
      entry.file !== file && !(delegates && (!team || !entry.team || entry.team === team));
    const apart = new Set([...entries.values()].filter(isApart).map((entry) => entry.file));
    return describeProblems(problems.filter((problem) => problem.severity === 'warning' && !apart.has(problem.file)));
  }

  return {
    names,
    inputsOf: (name) => find(name)?.input,
    mayRead: (root) => hasRead(find(root)!),
    promptWarning: (root) =>
      find(root)!.steps ? `${root} runs steps, so your prompt has no effect unless one uses {{ prompt }}.` : undefined,
    whyUnknown: (name) => `There is no agent "${name}". ${suggestion(name, names)}`,
    warnings,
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
