import { dollars } from '../../format.ts';
import { defineCommand } from '../command.ts';
import { lengthOf } from '../live/frame.ts';
import { JSON_OUTPUT, numberFlag, PLACE } from '../options.ts';
import { oneLine, print, printJson, tell } from '../output.ts';
import { withSession } from '../place.ts';
import { table, widthOf } from '../table.ts';

export default defineCommand({
  usage: '',
  about: 'Lists runs, newest first.',
  options: {
    active: { type: 'boolean', help: 'Only those that are running, waiting or still delivering' },
    agent: { type: 'string', value: 'NAME', help: 'Only those of this agent' },
    limit: { type: 'string', value: 'N', help: 'How many (default: 20)' },
    ...JSON_OUTPUT,
    ...PLACE,
  },
  async run(values) {
    const limit = numberFlag('limit', values.limit, { least: 1 }) ?? 20;
    const filter = { limit, active: values.active, agent: values.agent };
    await withSession(values, 'look', async ({ client }) => {
      const runs = await client.runs(filter);
      if (values.json) return printJson(runs);
      if (runs.length === 0) return tell('No runs.');
      // Swedish dates are ISO dates, and this one is in local time.
      const started = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'short' });
      const rows = runs.map((run) => [
        run.id,
        run.status,
        started.format(run.createdAt),
        lengthOf(run, Date.now()),
        dollars(run.usage.usd),
        oneLine(run.prompt ? `${run.agent}: ${run.prompt}` : run.agent),
      ]);
      const head = ['ID', 'STATUS', 'STARTED', 'TIME', 'COST', 'AGENT'];
      print(table([head, ...rows], { numeric: [3, 4], width: widthOf(process.stdout) }).join('\n'));
    });
  },
});
