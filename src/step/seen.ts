import type { Json } from '../json.ts';
import { vouchedLinksIn } from '../values/links.ts';
import type { StepContext } from './context.ts';
import { valuesOf } from './stored.ts';

/** These give nothing that the node did not have. */
const REARRANGING = ['Return', 'Select'];

/**
 * The links that the node was given or has read. Its own words, and errors that echo them, do not count; nor, by
 * default, does a link that came marked as unverified.
 */
export async function seenLinks(step: StepContext, linksIn = vouchedLinksIn): Promise<Set<string>> {
  const { journal, frame, task } = step;
  const results = journal.results.filter(({ error, tool }) => error === undefined && !REARRANGING.includes(tool));
  const searched = journal.turns
    .flatMap(({ reply }) => reply)
    .flatMap((block) => (block.type === 'web_search_tool_result' && Array.isArray(block.content) ? block.content : []));
  const given: Json = [
    frame.system,
    task.prompt,
    task.input,
    journal.ids('message').map((round) => journal.get(`message:${Number(round)}`) ?? ''),
    await valuesOf(
      step,
      results.filter(({ links }) => !links).map(({ call }) => call),
    ),
  ];
  return new Set([
    ...linksIn(given),
    ...results.flatMap(({ sources = [], links = [] }) => [...sources, ...links]),
    ...searched.map(({ url }) => url),
  ]);
}
