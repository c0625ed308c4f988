// Checks an answer in code, and ends the node with it.
import { isDeepStrictEqual } from 'node:util';
import { type Json, mapTexts } from '../json.ts';
import type { Outcome } from '../tree/messages.ts';
import type { Receipt } from '../tree/views.ts';
import { outputProblems, withDefaults } from '../values/fields.ts';
import { citedLinks, markUnverified } from '../values/links.ts';
import { headOf } from '../values/preview.ts';
import { unseenInFiles } from '../workspace/links.ts';
import { pathOf } from '../workspace/paths.ts';
import { listFiles } from '../workspace/read.ts';
import type { StepContext } from './context.ts';
import { openGaps } from './gaps.ts';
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

/** `ownWords` is false for an answer that is a stored result, whose links the node cannot have made up. */
export async function judge(step: StepContext, answer: Json, ownWords: boolean): Promise<Verdict> {
  const { output } = step.frame.agent;
  const faults = [...(output ? outputProblems(output, answer) : []), ...(await unproduced(step))];
  const unseen = ownWords ? await unseenBy(step, citedLinks(answer)) : [];
  const files = await unseenInFiles(step);
  const promised = new Set(step.frame.agent.produces.map(pathOf));
  const doubts = [
    // Links that are passed on with their mark need no repair.
    ...(unseen.length && !isDeepStrictEqual(marked(answer, unseen), answer) ? [doubtOn('These links', unseen)] : []),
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

export function conclude({ journal, frame }: StepContext, given: Json, verdict: Verdict): Conclusion {
  const { faults, unseen } = verdict;
  if (faults.length)
    return { kind: 'failed', error: `Its answer was not accepted: ${headOf(faults.join('; '), 1000)}` };
  const answer = withDefaults(frame.agent.output ?? {}, unseen.length ? marked(given, unseen) : given);
  const gaps = [
    ...new Set(
      openGaps(journal)
        .values()
        .flatMap(({ texts }) => texts),
    ),
  ].slice(0, GAPS_KEPT);
  journal.put('ending', { answer, gaps, sightings: sightingsOf(journal) });
  const missing = gaps.length > 1 ? `${gaps[0]} (and ${gaps.length - 1} more)` : gaps[0];
  const unverifiedLinks = [...new Set([...unseen, ...verdict.unseenInFiles])];
  return { kind: 'done', summary: headOf(answer, SUMMARY_LENGTH), missing, receipt: { unverifiedLinks } };
}
