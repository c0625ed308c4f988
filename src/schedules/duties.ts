import { hashOf } from '../hash.ts';
import type { Agent, Library, Schedule } from '../library/definition.ts';

/** One piece of work, and all the schedules that ask for it. */
export interface Duty {
  agent: Agent;
  schedules: Schedule[];
}

/** Leaves the time out, so that moving a schedule does not lose sight of its run. */
export const dutyIdOf = (agent: string, { prompt = '', input = {} }: Schedule): string =>
  hashOf(JSON.stringify([agent, prompt, input]));

export function dutiesOf({ agents, skills }: Library): Map<string, Duty> {
  const duties = new Map<string, Duty>();
  for (const agent of [...agents.values(), ...skills.values().map(({ definition }) => definition)]) {
    for (const [id, schedules] of Map.groupBy(agent.schedule, (one) => dutyIdOf(agent.name, one))) {
      duties.set(id, { agent, schedules });
    }
  }
  return duties;
}
