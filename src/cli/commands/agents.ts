import { createClient } from '../../client/index.ts';
import { count } from '../../format.ts';
import { listingOf } from '../../library/listing.ts';
import { defineCommand } from '../command.ts';
import { errorsAmong, libraryIn } from '../definitions.ts';
import { JSON_OUTPUT, PLACE } from '../options.ts';
import { oneLine, print, printJson, tell } from '../output.ts';
import { deploymentOf } from '../place.ts';
import { describeSchedules } from '../schedules.ts';
import { agentsFolder, nameOfFolder } from '../settings.ts';
import { clip, table, widthOf } from '../table.ts';

const LONGEST_DESCRIPTION = 160;

export default defineCommand({
  usage: '',
  about: 'Lists the agents, and the skills as /name, that `edaha run` takes, and when the scheduled ones run next.',
  options: { ...JSON_OUTPUT, agents: PLACE.agents, url: PLACE.url },
  async run(values) {
    const folder = values.url ? undefined : agentsFolder(values.agents);
    const listing = folder ? listingOf(await libraryIn(folder)) : await createClient(deploymentOf(values)).agents();
    if (values.json) return printJson(listing);

    const rows = [
      ['NAME', 'TEAM', 'DESCRIPTION'],
      ...listing.agents.map(({ name, team, description }) => [name, team, description]),
      ...listing.skills.map(({ name, team, description }) => [`/${name}`, team, description]),
    ].map((row) => row.map((cell) => clip(oneLine(cell), LONGEST_DESCRIPTION)));
    print(table(rows, { width: widthOf(process.stdout) }).join('\n'));
    const schedules = describeSchedules(listing);
    if (schedules.rows.length) print(`\n${table(schedules.rows, { width: widthOf(process.stdout) }).join('\n')}`);
    if (folder) tell(`Read from ${nameOfFolder(folder)}`);
    for (const trouble of schedules.troubles) tell(trouble);
    const errors = errorsAmong(listing.problems).length;
    if (errors > 0) tell(`The files have ${count(errors, 'error')}, which \`edaha check\` shows.`);
  },
});
