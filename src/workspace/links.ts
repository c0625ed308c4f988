// Which links in files a node may count as seen.
import type { CallContext } from '../step/call.ts';
import type { StepContext } from '../step/context.ts';
import { unseenBy } from '../step/seen.ts';
import { citedLinks, linksIn, notAmong, vouchedLinksIn } from '../values/links.ts';
import type { Draft } from './change.ts';
import type { Unseen } from './changes.ts';
import { type File, readFiles } from './read.ts';

const LONGEST_UNSEEN = 100_000;
const NAMED = 10;

function stretchesOf({ bytes, parts }: File) {
  const decoder = new TextDecoder();
  let end = 0;
  return parts.map((part) => ({ ...part, text: decoder.decode(bytes.subarray(end, (end += part.size))) }));
}

/** The links in what others wrote of a file, less those that they made up. Only a model's links are checked. */
export function linksByOthers({ step, lenient }: CallContext, file: File): string[] {
  if (!lenient) return [];
  const links = stretchesOf(file).flatMap(({ author, unseen, text }) =>
    author === step.job.node || unseen === 'all' ? [] : notAmong(vouchedLinksIn(text), unseen),
  );
  return [...new Set(links)];
}

/** Records with each change the links that its model has seen nowhere, and tells the model of them. */
export async function withUnseen({ step, lenient }: CallContext, draft: Draft): Promise<Draft> {
  if (!lenient) return draft;
  const cited = draft.changes.map(({ body }) => (body ? linksIn(new TextDecoder().decode(body)) : []));
  if (!cited.some((links) => links.length)) return draft;
  const all = new Set(await unseenBy(step, notAmong([...new Set(cited.flat())], draft.known ?? [])));
  if (!all.size) return draft;
  const changes = draft.changes.map((change, at) => {
    const links = cited[at]!.filter((link) => all.has(link));
    const unseen: Unseen = links.join().length > LONGEST_UNSEEN ? 'all' : links;
    return { ...change, unseen };
  });
  const warning = `These links are in none of your input or tool results, so they count as unverified: ${[...all].slice(0, NAMED).join(' ')}`;
  const note = [draft.produced.note, warning].filter(Boolean).join('\n');
  const unseenIn = changes.filter(({ unseen }) => unseen.length).map(({ path }) => path);
  return { changes, produced: { ...draft.produced, note, unseenIn } };
}

/** The links that a node put in files, which are still there and which it has still not seen. */
export async function unseenInFiles(step: StepContext): Promise<{ path: string; links: string[] }[]> {
  const paths = [...new Set(step.journal.results.flatMap(({ unseenIn = [] }) => unseenIn))];
  const found = [];
  // One at a time, as each may be large.
  for (const path of paths) {
    const own = (await readFiles(step.env, step.job.run, [path]))
      .flatMap(stretchesOf)
      .filter(({ author }) => author === step.job.node);
    const doubted = own.flatMap(({ text, unseen }) => {
      const thenUnseen = unseen === 'all' ? undefined : new Set(unseen);
      return citedLinks(text).filter((link) => thenUnseen?.has(link) ?? true);
    });
    const links = await unseenBy(step, doubted);
    if (links.length) found.push({ path, links });
  }
  return found;
}

/** Those of `links` that a text holds. */
export function linksShown(text: string, links: Iterable<string>): string[] {
  const known = new Set(links);
  return known.size ? linksIn(text).filter((link) => known.has(link)) : [];
}

/** A file that a node rewrites becomes its own, so the result of that call keeps this many of the links it held. */
export const LINKS_KEPT = 1000;
