import { Fault } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { type ArgumentsOf, CALLS } from '../library/calls.ts';
import type { Tool } from '../step/call.ts';
import { runChildren } from '../step/children.ts';
import { searchKey } from '../step/gaps.ts';
import { type Found, SEARCH_AGENT } from '../step/search.ts';

/** A search is a node, so that it has a reservation, retries and a record of its own. */
export const webSearchTool: Tool<ArgumentsOf<'WebSearch'>> = {
  description: 'Searches the web once. Stores {findings, sources: [{title, url, date}]}.',
  schema: CALLS.WebSearch,
  async run({ query, allowed_domains = [], blocked_domains = [] }, call) {
    if (allowed_domains.length && blocked_domains.length)
      throw new Fault('Give allowed_domains or blocked_domains, not both.');
    const { each } = await runChildren(call, () => {
      const input: JsonObject = allowed_domains.length
        ? { allowed_domains }
        : blocked_domains.length
          ? { blocked_domains }
          : {};
      const cheapest = Object.values(call.step.models).reduce((a, b) => (b.input < a.input ? b : a));
      return { agent: SEARCH_AGENT, orders: [{ task: { prompt: query, input }, model: cheapest.id }] };
    });
    const { ending, key } = each[0]!;
    if (ending?.status === 'done') {
      const value = ending.answer as Found;
      const listed = value.sources.map(({ title, url, date }) => `- ${title}${date ? ` (${date})` : ''}: ${url}`);
      const text = `Stored as ${call.name}:\n${value.findings}\n\nSources:\n${listed.join('\n') || 'None.'}`;
      // The findings are a model's words, so only the sources vouch for links.
      return { value, text, links: value.sources.map(({ url }) => url), mends: [key] };
    }
    const cause = ending ? (ending.error ?? 'It was stopped.') : 'The run has met its limit on fetches.';
    const text = `WebSearch (${query}) failed: ${cause}`;
    // One that a limit kept back, or that a step asked for, is missing whatever other searches found.
    const final = ending ? ending.final : true;
    const gap = { key: call.lenient && !final ? searchKey(call.step.journal, call.id) : key, text, final };
    return { error: text, notes: [text], gaps: [gap] };
  },
};
