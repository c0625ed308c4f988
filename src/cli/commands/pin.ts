import { existsSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { Fault } from '../../errors.ts';
import { casesIn } from '../../evals/cases/find.ts';
import { pin, type Pinning } from '../../evals/pin/draft.ts';
import { writeDraft } from '../../evals/pin/write.ts';
import { readRecords, type RunRecord } from '../../evals/records.ts';
import { count } from '../../format.ts';
import { libraryFolder, readFolder } from '../../library/folder.ts';
import { defineCommand } from '../command.ts';
import { loaderFor } from '../definitions.ts';
import { PLACE } from '../options.ts';
import { oneLine, print } from '../output.ts';
import { folderOf, quoted, withSession } from '../place.ts';

function checkRuns(records: RunRecord[]): void {
  for (const { run } of records) {
    if (run.status !== 'done')
      throw new Fault(`Run ${run.id} is ${run.status}. Only a run that is done can be pinned.`);
    if (run.agent !== records[0]!.run.agent)
      throw new Fault(`Run ${run.id} is of ${run.agent}. Give runs of one agent.`);
  }
}

const describe = ({ agent, calls, outcome }: Pinning) =>
  'text' in outcome
    ? `pinned  ${agent.name}, which made ${count(calls, 'model call')}`
    : `stays   ${agent.name}: ${oneLine(outcome.reason)}`;

function nextSteps([first, ...others]: RunRecord[], team: string, folder: string, out: string): string {
  const cases = relative('.', casesIn(join(folder, team)));
  const after = quoted(`after-${basename(out)}`);
  const evaluate = (agents: string, results: string) =>
    `  edaha eval ${quoted(cases)} --agents ${quoted(agents)} --out ${results}`;
  return [
    `Wrote a draft to ${out}. A pinned agent no longer reads its prompt, unless its steps name it.`,
    first!.run.rehearsal && 'These were rehearsals, so the calls are those of a stand-in and not of a model.',
    !others.length && 'One run cannot show what a model would do with other data: give several, from different days.',
    existsSync(cases)
      ? 'Test the draft before you use it:'
      : `Before you use the draft, write cases in ${cases}, as docs/evals.md shows, and test it:`,
    evaluate(relative('.', folder) || '.', 'before'),
    evaluate(out, after),
    `  edaha compare before ${after}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export default defineCommand({
  usage: 'RUN...',
  about: `Writes the calls that models made in these runs as steps, in a copy of the agents folder. An agent stays
model-driven if its calls show a sign of depending on the day's data, or if the runs disagree.

Exit codes: 0 a draft was written, 1 nothing could be pinned, 2 bad usage.`,
  options: { out: { type: 'string', value: 'DIR', help: 'The new folder (default: pinned)' }, ...PLACE },
  async run({ out = 'pinned', ...place }, ids) {
    const folder = resolve(libraryFolder(folderOf(place)));
    if (existsSync(out)) throw new Fault(`${out} exists. Name a new folder with --out.`);
    if (!relative(folder, resolve(out)).startsWith('..')) throw new Fault('--out must be outside the agents folder.');
    const source = place.url ? { ...place, agents: undefined } : place;
    const records = await withSession(source, 'look', ({ client }) => readRecords(client, ids));
    checkRuns(records);

    const files = readFolder(folder);
    const pinnings = pin(records, files, await loaderFor(folder));
    const drafts = pinnings.flatMap(({ agent, outcome }) =>
      'text' in outcome ? [[agent.file, outcome.text] as const] : [],
    );
    print(pinnings.map(describe).join('\n'));
    if (drafts.length) writeDraft(folder, new Map([...files, ...drafts]), out);
    print(
      `\n${drafts.length ? nextSteps(records, pinnings[0]!.agent.team, folder, out) : 'Nothing can be pinned, so nothing was written.'}`,
    );
    return drafts.length ? 0 : 1;
  },
});
