// Checks an answer in code, and ends the node with it.
import { isDeepStrictEqual } from 'node:util';
import { withoutQueries } from '../format.ts';
import { type Json, mapTexts } from '../json.ts';
import type { Outcome } from '../tree/messages.ts';
import type { Receipt } from '../tree/views.ts';
import { outputProblems, withDefaults } from '../values/fields.ts';
import { citedLinks, markUnverified } from '../values/links.ts';
import { headOf } from '../values/preview.ts';
import { unseenInFiles } from '../workspace/links.ts';
import { pathOf } from '../workspace/paths.ts';
import { listFiles } from '../workspace/read.ts';
import type { Call } from './call.ts';
import type { StepContext } from './context.ts';
import { missingFrom, noteBlanks } from './gaps.ts';
import { unseenBy } from './seen.ts';
import { sightingsOf } from './sightings.ts';

/** How a step ends, with anything that it has to add to the node's receipt. */
export type Conclusion = Outcome & { receipt?: Partial<Receipt> };

export interface Verdict {
  /** These fail the node. */
  faults: string[];
  /** These are marked. */
  unseen: string[];
  /** These go on the receipt. */
  unseenInFiles: string[];
  /** What is worth a repair turn, besides the faults. */
  doubts: string[];
}

const SUMMARY_LENGTH = 200;
const GAPS_KEPT = 1000;

/** A file counts whoever wrote it, as a node may have had a child do so. */
async function unproduced({ env, job, frame }: StepContext): Promise<string[]> {
  const problems = frame.agent.produces.map(pathOf).map(async (path) => {
    const file = (await listFiles(env, job.run, path)).find((found) => found.path === path);
    return file?.size ? [] : [`The file ${path} must be written, and ${file ? 'it is empty' : 'does not exist'}`];
  });
  return (await Promise.all(problems)).flat();
}

export async function judge(
  step: StepContext,
  { answer, ownWords, mayBeEmpty, remark = '' }: Answered,
): Promise<Verdict> {
  const { output } = step.frame.agent;
  const isEmpty = answer === null || (typeof answer === 'string' && !answer.trim() && !mayBeEmpty);
  const faults = [
    ...(isEmpty ? ['It is empty'] : []),
    ...(output ? outputProblems(output, answer) : []),
    ...(await unproduced(step)),
  ];
  const { composed = [] } = step.links;
  const cited = ownWords || composed.length ? citedLinks([answer, remark]) : [];
  const unseen = await unseenBy(step, ownWords ? cited : cited.filter((link) => composed.includes(link)));
  const files = await unseenInFiles(step);
  const promised = new Set(step.frame.agent.produces.map(pathOf));
  const doubts = [
    // Links that are passed on with their mark need no repair.
    ...(unseen.length && !isDeepStrictEqual(marked([answer, remark], unseen), [answer, remark])
      ? [doubtOn('These links', unseen)]
      : []),
    ...files
      .filter(({ path }) => promised.has(path))
      .map(({ path, links }) => doubtOn(`These links in ${path}`, links)),
  ];
  return { faults, unseen, unseenInFiles: files.flatMap(({ links }) => links), doubts };
}

const doubtOn = (subject: string, links: string[]) =>
  `${subject} are in none of your input or tool results. Fetch or remove them: ${links.slice(0, 20).join(' ')}`;

export const problemsOf = ({ faults, doubts }: Verdict): string[] => [...faults, ...doubts];

const marked = (value: Json, links: string[]) => mapTexts(value, (text) => markUnverified(text, links));

export interface Answered {
  answer: Json;
  /** False for a stored result, whose links the node cannot have made up. */
  ownWords?: boolean;
  /** The template that made it. */
  template?: string;
  mayBeEmpty?: boolean;
  /** What a model wrote before its last calls that is no part of its answer, and may still matter. */
  earlier?: string[];
  /** What a model wrote around its JSON. */
  remark?: string | undefined;
  /** The whole of it, if the model answered in plain text. */
  text?: string | undefined;
}

/** Only a template may be empty on purpose: this one's, or that of a child whose answer is passed on. */
export function returnedBy({ journal }: StepContext, { args: { template, value } }: Call): Partial<Answered> {
  if (typeof template === 'string') return { template, mayBeEmpty: true };
  const source = journal.results.findLast(({ name }) => name === value);
  return { mayBeEmpty: source !== undefined && journal.get(`children:${source.call}`) !== undefined };
}

const distinct = (texts: string[]) => [...new Set(texts)].slice(0, GAPS_KEPT);

export function conclude(
  { journal, frame }: StepContext,
  given: Answered,
  verdict: Verdict,
  calls: Call[],
): Conclusion {
  const { faults, unseen } = verdict;
  if (faults.length)
    return { kind: 'failed', error: `Its answer was not accepted: ${headOf(faults.join('; '), 1000)}` };
  const checked = <Value extends Json | undefined>(value: Value) =>
    (value && unseen.length ? marked(value, unseen) : value) as Value;
  const answer = withDefaults(frame.agent.output ?? {}, checked(given.answer));
  noteBlanks(journal, calls, given);
  const flaws = missingFrom(journal).map(({ gap }) => gap);
  const gaps = distinct(flaws.map(({ text }) => withoutQueries(text)));
  const notes = [
    ...journal.results.flatMap(({ footnotes = [], remarks = [] }) => [
      ...footnotes,
      ...(given.text === undefined ? remarks : []),
    ]),
    ...(given.earlier ?? []).map((text) => `${frame.agent.name} wrote earlier: ${checked(text)}`),
  ];
  const footnotes = distinct(notes.map(withoutQueries));
  const written = given.remark && { remark: checked(given.remark), text: checked(given.text) };
  journal.put('ending', {
    answer,
    ...written,
    gaps,
    ...(footnotes.length > 0 && { footnotes }),
    sightings: sightingsOf(journal),
  });
  const missing = gaps.length > 1 ? `${gaps[0]} (and ${gaps.length - 1} more)` : gaps[0];
  const unverifiedLinks = [...new Set([...unseen, ...verdict.unseenInFiles])];
  const final = flaws.length > 0 && flaws.every((gap) => gap.final);
  return { kind: 'done', summary: headOf(answer, SUMMARY_LENGTH), missing, final, receipt: { unverifiedLinks } };
}
