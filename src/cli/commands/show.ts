import { grow } from '../../client/tree.ts';
import { Fault } from '../../errors.ts';
import { count } from '../../format.ts';
import type { RunView } from '../../tree/views.ts';
import { defineCommand } from '../command.ts';
import { colour, drawTree } from '../live/frame.ts';
import { tellQuestion } from '../live/watch.ts';
import { numberFlag, PLACE, RESULT } from '../options.ts';
import { awaitOutcome, INTERRUPTED, present } from '../outcome.ts';
import { printJson, tell } from '../output.ts';
import { type Session, withSession } from '../place.ts';
import { checkOut } from '../save.ts';
import { widthOf } from '../table.ts';

const MOST_ROWS = 200;

async function tellRound({ client }: Session, run: RunView, number: number) {
  const round = (await client.rounds(run.id)).find((one) => one.round === number);
  if (!round) throw new Fault(`Run ${run.id} has ${count(run.round, 'round')}.`, 'not_found');
  const question = round.kind === 'resume' ? 'a resume' : (round.message ?? run.prompt);
  tell(
    `Round ${number} of ${run.round}, ${round.status ?? (number < run.round ? 'ended' : run.status)}${question ? `: ${question}` : ''}`,
  );
  if (round.reason && number < run.round) tell(round.reason);
}

export default defineCommand({
  usage: 'ID [NODE]',
  about: `Shows a run: its tree and open questions on stderr, and its report, once it has ended, on stdout.
With NODE, an id from the tree's last column, prints that node's prompt, turns and results as JSON.`,
  options: {
    wait: { type: 'boolean', help: 'Follow it to its ending, and exit as `run` would; Ctrl-C leaves it running' },
    round: { type: 'string', value: 'N', help: "That round's question and report (default: the latest report)" },
    ...RESULT,
    ...PLACE,
  },
  async run(values, [id = '', node]) {
    if (node && (values.wait || values.out)) throw new Fault('--wait and --out are for a whole run, not one node.');
    const round = numberFlag('round', values.round, { least: 1 });
    if (round && (node || values.wait)) throw new Fault('--round cannot go with NODE or --wait.');
    checkOut(values.out);
    return withSession(values, 'look', async (session) => {
      if (node) return printJson(await session.client.node(id, node));
      if (values.wait) {
        process.once('SIGINT', () => {
          session.keep(id);
          process.exit(INTERRUPTED);
        });
        return awaitOutcome(session, id, { out: values.out, json: values.json });
      }
      const run = await session.client.run(id);
      if (round) await tellRound(session, run, round);
      else if (!values.json) {
        const screen = { width: widthOf(process.stderr), height: MOST_ROWS, now: Date.now(), ids: true };
        console.error(drawTree(grow(new Map(), run.nodes), screen).map(colour).join('\n'));
      }
      const conflict = await present(session, run, { ...values, round });
      for (const question of run.questions) tellQuestion(session, id, question);
      return conflict;
    });
  },
});
