import { defineCommand } from '../command.ts';
import { describeRun } from '../live/frame.ts';
import { PLACE } from '../options.ts';
import { print } from '../output.ts';
import { withSession } from '../place.ts';

export default defineCommand({
  usage: 'ID...',
  about: 'Stops runs, with their calls in flight. Finished work is kept, and `edaha resume` goes on from it.',
  options: PLACE,
  run: (values, ids) =>
    withSession(values, 'look', async ({ client }) => {
      for (const id of ids) {
        await client.cancel(id);
        print(`Run ${id} ${describeRun(await client.run(id, { wait: 5, nodes: false }), Date.now())}`);
      }
    }),
});
