import type { Agent, Library } from './definition.ts';
import { foldWarnings, whyNotInto, whyUnfoldable } from './fold.ts';
import type { Source } from './source.ts';

/** What `fold: true` will mean for each agent that can start this one. */
export function checkFold(source: Source, agent: Agent, library: Library): void {
  if (!agent.fold) return;
  const refusal = whyUnfoldable(agent);
  if (refusal) return source.error(['fold'], `${refusal} Remove "fold".`);
  for (const caller of library.agents.values()) {
    if (caller === agent || caller.delegatesOnlyAsRoot || !caller.children.includes(agent.name)) continue;
    const staying = whyNotInto(library, caller, agent);
    for (const warning of staying ? [staying] : foldWarnings(library, caller, agent)) source.warn(['fold'], warning);
  }
}
