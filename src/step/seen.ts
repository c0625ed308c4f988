// The links that a node was given or has read. Its own words, and errors that echo them, do not count.
import pLimit from 'p-limit';
import type { Json } from '../json.ts';
import { LinkSet, linksIn, vouchedLinksIn } from '../values/links.ts';
import type { StepContext } from './context.ts';
import type { Turn } from './entries.ts';
import type { CallResult } from './journal.ts';
import { valuesOf } from './stored.ts';

/** These give nothing that the node did not have. */
const REARRANGING = ['Return', 'Select'];

const searchedIn = ({ reply }: Turn) =>
  reply
    .flatMap((block) => (block.type === 'web_search_tool_result' && Array.isArray(block.content) ? block.content : []))
    .map(({ url }) => url);

type Sieve = (links: string[]) => Promise<string[]>;

/** Reads a result once a step at most: the newest first, and no further back than it must, as values are long. */
function sieveOf(step: StepContext, find: (value: Json) => string[], test: 'has' | 'hasVerbatim'): Sieve {
  const { journal, frame, task } = step;
  const messages = journal.ids('message').map((round) => journal.get(`message:${Number(round)}`) ?? '');
  const seen = new LinkSet().add(find([frame.system, task.prompt, task.input, messages]));
  const unread: CallResult[] = [];
  const noted = { turns: 0, results: 0 };

  function catchUp(): void {
    for (const turn of journal.turns.slice(noted.turns)) seen.add(searchedIn(turn));
    for (const result of journal.arrivals.slice(noted.results)) {
      if (result.error !== undefined || REARRANGING.includes(result.tool)) continue;
      seen.add(result.sources ?? []).add(result.links ?? []);
      if (!result.links) unread.push(result);
    }
    Object.assign(noted, { turns: journal.turns.length, results: journal.arrivals.length });
  }

  async function sift(links: string[]): Promise<string[]> {
    catchUp();
    let left = links.filter((link) => !seen[test](link));
    for (let count = 1; left.length && unread.length; count *= 4) {
      const calls = unread.slice(-count).map(({ call }) => call);
      seen.add(find(await valuesOf(step, calls)));
      unread.length -= calls.length;
      left = left.filter((link) => !seen[test](link));
    }
    return left;
  }

  const oneAtATime = pLimit(1);
  return (links) => oneAtATime(sift, links);
}

function perStep(make: (step: StepContext) => Sieve) {
  const sieves = new WeakMap<StepContext, Sieve>();
  return async (step: StepContext, links: string[]): Promise<string[]> => {
    if (!links.length) return [];
    if (!sieves.has(step)) sieves.set(step, make(step));
    return sieves.get(step)!(links);
  };
}

/** Those of these links that the node has not seen in any spelling, or only marked as unverified. */
export const unseenBy = perStep((step) => sieveOf(step, vouchedLinksIn, 'has'));

/** Those that it has not seen letter for letter. A marked link counts, as to fetch it is how it gets verified. */
export const unseenVerbatimBy = perStep((step) => sieveOf(step, linksIn, 'hasVerbatim'));
