import type { Agent, Library, Problem, Skill } from './definition.ts';

/** A library as people see it: no prompts, and nothing about MCP servers. */
export interface Listing {
  agents: Pick<Agent, 'name' | 'description' | 'file' | 'team' | 'model' | 'tools' | 'input'>[];
  skills: Pick<Skill, 'name' | 'description' | 'file' | 'team'>[];
  problems: Problem[];
}

export const listingOf = ({ agents, skills, problems }: Library): Listing => ({
  agents: [...agents.values()].map(({ name, description, file, team, model, tools, input }) => {
    return { name, description, file, team, model, tools, input };
  }),
  skills: [...skills.values()].map(({ name, description, file, team }) => ({ name, description, file, team })),
  problems,
});
