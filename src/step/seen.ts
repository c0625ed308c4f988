// The links that a node was given or has read. Its own words, and errors that echo them, do not count.
import pLimit from 'p-limit';
import type { Task } from '../library/definition.ts';
import { domainsOf, isWithinDomains } from '../library/domains.ts';
import { LinkSet, linksIn, vouchedLinksIn } from '../values/links.ts';
import type { StepContext } from './context.ts';
import type { Turn } from './entries.ts';
import { type CallResult, readsFiles } from './journal.ts';
import { valuesOf } from './stored.ts';

/** Where the links in a child's task came from, if not from a file, a step or the person. */
export interface TaskLinks {
  /** A model picked these, so it is no loss to the run if they cannot be fetched. */
  chosen?: string[];
  /** A model wrote these that had not seen them and could not have fetched them, so the child has not seen them. */
  composed?: string[];
}

/** These give nothing that the node did not have. */
const REARRANGING = ['Return', 'Select'];

const searchedIn = ({ reply }: Turn) =>
  reply
    .flatMap((block) => (block.type === 'web_search_tool_result' && Array.isArray(block.content) ? block.content : []))
    .map(({ url }) => url);

const messagesTo = ({ journal }: StepContext) =>
  journal.ids('message').map((round) => journal.get(`message:${Number(round)}`) ?? '');

type Sieve = (links: string[]) => Promise<string[]>;

/** Reads a result once a step at most: the newest first, and no further back than it must, as values are long. */
function sieveOf(step: StepContext, test: 'has' | 'hasVerbatim'): Sieve {
  const { journal, frame, task } = step;
  const composed = new LinkSet().add(step.links.composed ?? []);
  const given = vouchedLinksIn([task.prompt, task.input]).filter((link) => !composed.has(link));
  const seen = new LinkSet().add(given).add(vouchedLinksIn([frame.system, messagesTo(step)]));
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
      seen.add(vouchedLinksIn(await valuesOf(step, calls)));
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
export const unseenBy = perStep((step) => sieveOf(step, 'has'));

/** Those that it has not seen letter for letter. */
export const unseenVerbatimBy = perStep((step) => sieveOf(step, 'hasVerbatim'));

/** A model fills in the query of an address that it is given, so that is left out. */
const placeOf = (link: string) =>
  link
    .replace(/^https?:\/\/|[?#].*/gi, '')
    .replace(/\/+$/, '')
    .toLowerCase();

/** Those that a model picked: neither its prompt, its task, the person, a skill nor a file that it read names them. */
export const chosenBy = perStep((step) => {
  const { journal, frame, task, links } = step;
  const inherited = new Set(links.chosen?.map(placeOf));
  return async (asked) => {
    if (frame.agent.steps) return asked.filter((link) => inherited.has(placeOf(link)));
    const sources = journal.results.filter(
      (result) => readsFiles(result) || ['Skill', 'AskUserQuestion'].includes(result.tool),
    );
    const words = [frame.system, task.prompt, ...messagesTo(step)].join('\n');
    const values = await valuesOf(
      step,
      sources.map(({ call }) => call),
    );
    const named = new Set(linksIn([words, task.input, values, sources.map(({ text = '' }) => text)]).map(placeOf));
    // A person often leaves the scheme out.
    const bare = new Set(
      words
        .match(/(?<![\w./:@-])[\w-]{1,63}\.[\w.-]{2,200}(?:\/[!-~]{0,2000})?/g)
        ?.map((word) => placeOf(word.replace(/[.,;:)]+$/, ''))),
    );
    const isNamed = (place: string) => named.has(place) || bare.has(place.replace(/^www\./, '')) || bare.has(place);
    return asked.filter((link) => inherited.has(placeOf(link)) || !isNamed(placeOf(link)));
  };
});

function mayFetchUnseen({ frame: { agent, callable } }: StepContext, link: string): boolean {
  const domains = domainsOf(agent);
  const isWithin = !domains.length || isWithinDomains(new URL(link).hostname, domains);
  return callable.includes('WebFetch') && !agent.toolsByOmission && isWithin;
}

/** What the children with these tasks must know of their links. */
export async function linksHandedDown(
  step: StepContext,
  tasks: Task[],
): Promise<(task: Task) => TaskLinks | undefined> {
  const { agent } = step.frame;
  if (agent.steps && !step.links.chosen && !step.links.composed) return () => undefined;
  const linksOf = new Map(tasks.map((task) => [task, linksIn([task.prompt, task.input])]));
  const all = [...new Set(linksOf.values().flatMap((links) => links))];
  const beyondReach = all.filter((link) => !mayFetchUnseen(step, link));
  const chosen = new Set(await chosenBy(step, all));
  const composed = new Set(agent.steps ? step.links.composed : await unseenVerbatimBy(step, beyondReach));
  return (task) => {
    const among = (some: Set<string>) => linksOf.get(task)!.filter((link) => some.has(link));
    const links = { chosen: among(chosen), composed: among(composed) };
    return links.chosen.length || links.composed.length ? links : undefined;
  };
}
