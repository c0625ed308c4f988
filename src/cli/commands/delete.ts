import { defineCommand } from '../command.ts';
import { PLACE } from '../options.ts';
import { print } from '../output.ts';
import { forgetFolder, withSession } from '../place.ts';
import { forgetSources } from '../sources.ts';

export default defineCommand({
  usage: 'ID...',
  about: 'Deletes runs for good, with their reports, results and workspace files.',
  options: PLACE,
  run: (values, ids) =>
    withSession(values, 'look', async ({ client, state }) => {
      for (const id of ids) {
        await client.delete(id);
        forgetFolder(values, id);
        forgetSources(state, id);
        print(`Deleted ${id}`);
      }
    }),
});
