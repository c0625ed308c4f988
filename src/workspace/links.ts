// Which links in files a node may count as seen.
import type { CallContext } from '../step/call.ts';
import { linksIn } from '../values/links.ts';
import type { File } from './read.ts';

/** The links in what others wrote of a file. Only a model's links are checked, so `steps` need none. */
export function linksByOthers({ step, lenient }: CallContext, { bytes, parts }: File): string[] {
  if (!lenient) return [];
  const decoder = new TextDecoder();
  let end = 0;
  const texts = parts.flatMap(({ author, size }) => {
    end += size;
    return author === step.job.node ? [] : [decoder.decode(bytes.subarray(end - size, end))];
  });
  return linksIn(texts);
}

/** Those of `links` that a text holds. */
export function linksShown(text: string, links: Iterable<string>): string[] {
  const known = new Set(links);
  return known.size ? linksIn(text).filter((link) => known.has(link)) : [];
}

/** A file that a node rewrites becomes its own, so the result of that call keeps this many of the links it held. */
export const LINKS_KEPT = 1000;
