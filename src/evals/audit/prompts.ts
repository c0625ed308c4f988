// Has a model read a tree's prompts, for faults that no record shows.
import * as z from 'zod';
import type { Client } from '../../client/index.ts';
import { PROMPT_READER } from '../../library/built-in.ts';
import type { Agent, Library } from '../../library/definition.ts';
import { preloadedSkills } from '../../library/reach.ts';
import { consult } from '../consult.ts';
import { reachOf } from './roles.ts';

const Quote = z.object({ agent: z.string(), quote: z.string() });
const Remark = z.object({ quotes: z.array(Quote), problem: z.string(), remedy: z.string() });
const Answer = z.object({ contradictions: z.array(Remark), hardRules: z.array(Remark) });

export type Remark = z.infer<typeof Remark>;

/** `unfounded` counts the remarks that were dropped, as they quote what no prompt says. */
export type Reading = { usd: number } & ((z.infer<typeof Answer> & { unfounded: number }) | { error: string });

/** Spacing, emphasis and the shape of quotation marks are what a faithful quote still changes. */
const bare = (text: string) => text.toLowerCase().replace(/[\s\p{P}`]+/gu, '');

export async function readPrompts(client: Client, library: Library, root: Agent, budget: number): Promise<Reading> {
  const agents = [...reachOf(library, root).keys()].map((agent) => {
    const { name, description, tools, children, steps, body, instructions } = agent;
    const parts = [!steps && body, instructions, ...preloadedSkills(library, agent).map((skill) => skill.body)];
    return { name, description, tools, children, prompt: parts.filter(Boolean).join('\n\n') };
  });
  const { usd, answer, reason } = await consult(client, PROMPT_READER, { agents }, budget);
  const { data } = Answer.safeParse(answer);
  if (!data) return { usd, error: reason ?? 'Its answer had another form.' };

  const texts = new Map(agents.map(({ name, description, prompt }) => [name, bare(description + prompt)]));
  const isFounded = ({ quotes }: Remark) =>
    quotes.length > 0 && quotes.every(({ agent, quote }) => bare(quote) && texts.get(agent)?.includes(bare(quote)));
  return {
    usd,
    contradictions: data.contradictions.filter(isFounded),
    hardRules: data.hardRules.filter(isFounded),
    unfounded: [...data.contradictions, ...data.hardRules].filter((remark) => !isFounded(remark)).length,
  };
}
