import * as z from 'zod';
import { hashOf } from '../hash.ts';
import { schedulesOf, ScheduleView, type Standing } from '../schedules/view.ts';
import type { Fields, Library } from './definition.ts';
import { Limits } from './schemas.ts';

const Entry = z.object({
  name: z.string(),
  description: z.string(),
  file: z.string(),
  team: z.string(),
  schedule: z.array(ScheduleView),
});
const Inputs = z.record(z.string(), z.unknown()).describe('A JSON Schema for each input') as z.ZodType<Fields>;

/** A library as people see it: no prompts, and nothing about MCP servers. */
export const Listing = z.object({
  agents: z.array(
    Entry.extend({ model: z.string(), tools: z.array(z.string()), input: Inputs, limits: Limits, steps: z.boolean() }),
  ),
  skills: z.array(Entry),
  problems: z.array(
    z.object({ file: z.string(), line: z.number(), severity: z.enum(['error', 'warning']), message: z.string() }),
  ),
  digest: z.string().describe('Changes when any definition does'),
});

export type Listing = z.infer<typeof Listing>;

export const listingOf = ({ agents, skills, problems }: Library, standings?: Map<string, Standing>): Listing => ({
  agents: [...agents.values()].map((agent) => {
    const { name, description, file, team, model, tools, input, limits, steps } = agent;
    const schedule = schedulesOf(agent, standings);
    return { name, description, file, team, model, tools, input, limits, steps: Boolean(steps), schedule };
  }),
  skills: [...skills.values()].map(({ name, description, file, team, definition }) => {
    return { name, description, file, team, schedule: schedulesOf(definition, standings) };
  }),
  problems,
  digest: hashOf(JSON.stringify([...agents.values(), ...skills.values()])),
});
