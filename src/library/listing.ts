import * as z from 'zod';
import { hashOf } from '../hash.ts';
import { schedulesOf, ScheduleView, type Standing } from '../schedules/view.ts';
import type { Agent, Fields, Library } from './definition.ts';
import { Limits } from './schemas.ts';

const Inputs = z.record(z.string(), z.unknown()).describe('A JSON Schema for each input') as z.ZodType<Fields>;

const Entry = z.object({
  name: z.string(),
  description: z.string(),
  file: z.string(),
  team: z.string(),
  model: z.string(),
  tools: z.array(z.string()),
  input: Inputs,
  limits: Limits,
  steps: z.boolean(),
  schedule: z.array(ScheduleView),
  deliversTo: z.array(z.string()).describe('The channels in its deliver'),
});

/** A library as people see it: no prompts, and nothing about MCP servers. */
export const Listing = z.object({
  agents: z.array(Entry),
  skills: z.array(Entry.extend({ argumentHint: z.string().optional(), userInvocable: z.boolean() })),
  problems: z.array(
    z.object({ file: z.string(), line: z.number(), severity: z.enum(['error', 'warning']), message: z.string() }),
  ),
  digest: z.string().describe('Changes when any definition does'),
});

export type Listing = z.infer<typeof Listing>;

function entryOf(agent: Agent, standings?: Map<string, Standing>): z.infer<typeof Entry> {
  const { name, description, file, team, model, tools, input, limits, steps, deliver } = agent;
  const schedule = schedulesOf(agent, standings);
  const deliversTo = [...new Set(deliver.map(({ channel }) => channel))];
  return { name, description, file, team, model, tools, input, limits, steps: Boolean(steps), schedule, deliversTo };
}

export const listingOf = (
  { agents, skills, rules, problems }: Library,
  standings?: Map<string, Standing>,
): Listing => ({
  agents: [...agents.values()].map((agent) => entryOf(agent, standings)),
  skills: [...skills.values()].map(({ name, description, file, team, argumentHint, userInvocable, definition }) => {
    return { ...entryOf(definition, standings), name, description, file, team, argumentHint, userInvocable };
  }),
  problems,
  digest: hashOf(JSON.stringify([...agents.values(), ...skills.values(), ...rules])),
});
