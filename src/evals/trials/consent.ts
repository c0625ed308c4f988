// The estimate, the ceiling and the yes that come before a paid eval.
import { createInterface } from 'node:readline/promises';
import { tell } from '../../cli/output.ts';
import { Fault } from '../../errors.ts';
import { count, dollars } from '../../format.ts';
import type { Subject } from '../subject.ts';
import { estimate, resultsNear } from './estimate.ts';
import type { Folder } from './folder.ts';
import type { Trial } from './row.ts';
import { committed, needOf, total } from './schedule.ts';

interface Terms {
  out: string;
  parallel: number;
  budget: number | undefined;
}

/** Without a budget: twice the estimate, and room to hold the budgets of the trials in flight. */
export function announceCeiling(subject: Subject, folder: Folder, trials: Trial[], { out, parallel, budget }: Terms) {
  const { usd, bases } = estimate(trials, resultsNear(out), subject.priceOf);
  const needs = trials.map((trial) => needOf(folder, trial));
  const largest = needs.reduce((most, need) => Math.max(most, need));
  const already = committed(folder);
  const ceiling = budget ?? already + Math.min(total(needs), 2 * usd + parallel * largest);
  const earlier = already > 0 ? `, of which ${dollars(already)} is already spent or held` : '';
  if (needs[0]! > 0 && already + needs[0]! > ceiling + 1e-9) {
    throw new Fault(
      `A trial may cost ${dollars(needs[0]!)}, which does not fit in --budget ${ceiling}${earlier}. ` +
        `Raise --budget, or set a lower "limits: {budget: …}" in ${subject.file}.`,
    );
  }
  tell(`Estimate: ${dollars(usd)} for ${count(trials.length, 'trial')}.`);
  for (const basis of bases) tell(`  ${basis}`);
  tell(`Ceiling: ${dollars(ceiling)} for the whole eval, grading included${earlier}. --budget sets it.`);
  return ceiling;
}

export async function askToGoOn(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY)
    throw new Fault('There is no terminal to ask on. Add --yes to pay for this, or --rehearse to try it for free.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question('Go on? [y/N] ').catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.normalize('NFKC').trim());
}
