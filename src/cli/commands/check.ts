import { staticTree } from '../../library/static-tree.ts';
import { listingOf } from '../../library/listing.ts';
import { defineCommand } from '../command.ts';
import { describeLibrary, errorsAmong, libraryIn } from '../definitions.ts';
import { JSON_OUTPUT, LOCAL } from '../options.ts';
import { print, printJson } from '../output.ts';
import { projectFolder } from '../settings.ts';

export default defineCommand({
  usage: '[DIR]',
  about: `Reads a folder of agent files, or a .claude folder, and prints who can start whom, and each mistake with its
file, line and remedy. Exits with 2 if any is an error. It calls no model.`,
  options: { ...JSON_OUTPUT, agents: LOCAL.agents },
  async run(values, [given]) {
    const folder = projectFolder(given ?? values.agents);
    const library = await libraryIn(folder);
    if (values.json) printJson(listingOf(library));
    else print([staticTree(library).trimEnd(), describeLibrary(library, folder)].filter(Boolean).join('\n\n'));
    return errorsAmong(library.problems).length > 0 ? 2 : 0;
  },
});
