import { grow } from '../../client/tree.ts';
import { Fault } from '../../errors.ts';
import { defineCommand } from '../command.ts';
import { colour, drawTree } from '../live/frame.ts';
import { tellQuestion } from '../live/watch.ts';
import { PLACE, RESULT } from '../options.ts';
import { awaitOutcome, INTERRUPTED, present } from '../outcome.ts';
import { printJson } from '../output.ts';
import { withSession } from '../place.ts';
import { checkOut } from '../save.ts';
import { widthOf } from '../table.ts';

const MOST_ROWS = 200;

export default defineCommand({
  usage: 'ID [NODE]',
  about: `Shows a run: its tree and open questions on stderr, and its report, once it has ended, on stdout.
With NODE, an id from the tree's last column, prints that node's prompt, turns and results as JSON.`,
  options: {
    wait: { type: 'boolean', help: 'Follow it to its ending, and exit as `run` would; Ctrl-C leaves it running' },
    ...RESULT,
    ...PLACE,
  },
  async run(values, [id = '', node]) {
    if (node && (values.wait || values.out)) throw new Fault('--wait and --out are for a whole run, not one node.');
    checkOut(values.out);
    return withSession(values, 'look', async (session) => {
      if (node) return printJson(await session.client.node(id, node));
      if (values.wait) {
        process.once('SIGINT', () => {
          session.keep(id);
          process.exit(INTERRUPTED);
        });
        return awaitOutcome(session, id, values);
      }
      const run = await session.client.run(id);
      if (!values.json) {
        const screen = { width: widthOf(process.stderr), height: MOST_ROWS, now: Date.now(), ids: true };
        console.error(drawTree(grow(new Map(), run.nodes), screen).map(colour).join('\n'));
      }
      await present(session, run, values);
      for (const question of run.questions) tellQuestion(session, id, question);
    });
  },
});
