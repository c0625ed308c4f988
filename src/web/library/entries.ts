import type { Listing } from '../../library/listing.ts';

type Listed = Listing['skills'][number];

/** An agent, a skill or `main`, under the name that starts it. */
export type Entry = Pick<Listed, 'name' | 'description' | 'team'> & Partial<Listed>;

const MAIN: Entry = {
  name: 'main',
  description: 'Give a task in your own words. It picks the agents and skills to use.',
  team: 'built in',
};

export const entriesOf = ({ agents, skills }: Listing): Entry[] => [
  ...(agents.some(({ name }) => name === MAIN.name) ? [] : [MAIN]),
  ...skills.map((skill) => ({ ...skill, name: `/${skill.name}` })),
  ...agents,
];
