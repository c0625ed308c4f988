import { basename, dirname, join, relative, resolve } from 'node:path';
import { Fault } from '../../errors.ts';
import { RESULTS } from '../../evals/lines.ts';
import { subjectOf } from '../../evals/subject.ts';
import { announceCeiling, askToGoOn } from '../../evals/trials/consent.ts';
import { openFolder, type Setup } from '../../evals/trials/folder.ts';
import { committed, runTrials, trialsLeft } from '../../evals/trials/schedule.ts';
import { describeTrial, summarise, summariseRehearsal, wentWell } from '../../evals/trials/tell.ts';
import { count, dollars } from '../../format.ts';
import { hashOf } from '../../hash.ts';
import { defineCommand } from '../command.ts';
import { FOLD, numberFlag, PLACE } from '../options.ts';
import { INTERRUPTED, onInterrupt } from '../outcome.ts';
import { print, tell } from '../output.ts';
import { withSession } from '../place.ts';
import { readSettings } from '../settings.ts';
import { widthOf } from '../table.ts';

const STOPS = {
  ceiling: 'The next trial would not fit under the ceiling. To go on, repeat the command with a higher --budget.',
  outage: 'Several trials in a row could not be scored. Mend the cause, then repeat the command.',
  interrupted: 'Repeat the command to go on.',
};

/** Named for the setup, so that the same one resumes and any other starts afresh. */
function folderFor(file: string, setup: Setup): string {
  const team = basename(dirname(resolve(file)));
  const digest = hashOf(JSON.stringify([relative('.', file), setup])).slice(0, 8);
  return join('evals', `${team}${setup.rehearsal ? '-rehearsal' : ''}-${digest}`);
}

export default defineCommand({
  usage: '[TEAM]',
  about: `Runs the cases in a team's cases.yaml several times each, grades them, and writes results.jsonl for
\`edaha compare\`. TEAM may also be a folder or a file. The same command goes on where it stopped.

  edaha eval support --rehearse                   check the wiring, for free
  edaha eval support --out after --fold returns

Exit codes: 0 every trial passed, 1 some failed, 2 bad usage or cases, 3 some are left to run.`,
  options: {
    trials: { type: 'string', value: 'N', help: 'Trials of each case (default: 5, or 1 in a rehearsal)' },
    only: { type: 'string', multiple: true, value: 'NAMES', help: 'Only the cases with these ids or tags, as a,b' },
    out: { type: 'string', value: 'DIR', help: 'Where results go (default: a folder in evals/ for these agent files)' },
    parallel: { type: 'string', value: 'N', help: 'The most trials at once (default: 4)' },
    budget: { type: 'string', value: 'USD', help: 'The most that the whole eval may spend' },
    yes: { type: 'boolean', help: 'Pay without being asked' },
    ...FOLD,
    ...PLACE,
  },
  async run(values, [team]) {
    const { rehearse: rehearsal = false, url = null } = values;
    const reps = numberFlag('trials', values.trials, { least: 1, most: 10_000 }) ?? (rehearsal ? 1 : 5);
    const parallel = numberFlag('parallel', values.parallel, { least: 1, most: 256 }) ?? 4;
    const budget = numberFlag('budget', values.budget, { whole: false });
    const fold = [...new Set(values.fold)].toSorted();
    const subject = await subjectOf(team, values, values.only, fold);
    for (const warning of subject.warnings) tell(`Warning: ${warning}`);

    const setup = { agents: subject.digest, fold, rehearsal, url };
    const out = values.out ?? folderFor(subject.file, setup);
    using folder = openFolder(out, setup, subject.all);
    const trials = trialsLeft(folder, subject.cases, reps);
    const kept = subject.cases.length * reps - trials.length;
    if (kept) tell(`Keeping ${count(kept, 'finished trial')} in ${out}.`);
    if (folder.superseded) tell(`${count(folder.superseded, 'trial')} of changed cases: see superseded.jsonl.`);

    let stop: keyof typeof STOPS | undefined;
    if (trials.length) {
      const ceiling = rehearsal ? Infinity : announceCeiling(subject, folder, trials, { out, parallel, budget });
      if (!rehearsal && !url && !readSettings().ANTHROPIC_API_KEY)
        throw new Fault('ANTHROPIC_API_KEY is not set. Set it, or add --rehearse to check the wiring for free.');
      if (!rehearsal && !values.yes && !(await askToGoOn())) return (tell('Nothing was run.'), 3);
      stop = await withSession(url ? values : { ...values, agents: subject.folder }, 'run', ({ client }) => {
        const interruption = new AbortController();
        onInterrupt(() => {
          interruption.abort();
          tell('Finishing the trials that have begun. A second Ctrl-C leaves them for the next command.');
        });
        return runTrials({ client, folder, fold, whyForeign: () => subject.whyForeign(client) }, trials, {
          parallel,
          ceiling,
          signal: interruption.signal,
          hear: (trial, outcome) => tell(describeTrial(trial, outcome)),
        });
      });
    }

    const chosen = new Set(subject.cases.map(({ id }) => id));
    const rows = folder.rows.filter(({ prompt_id }) => chosen.has(prompt_id));
    print(rehearsal ? summariseRehearsal(rows) : summarise(subject.cases, rows, widthOf(process.stdout)));
    tell(`Results: ${join(out, RESULTS)}${rehearsal ? '' : ` (${dollars(committed(folder))} in all)`}`);
    const left = trialsLeft(folder, subject.cases, reps).length;
    if (left) tell(`${count(left, 'trial')} left. ${STOPS[stop ?? 'interrupted']}`);
    if (left) return stop === 'interrupted' ? INTERRUPTED : 3;
    return rows.every(wentWell) ? 0 : 1;
  },
});
