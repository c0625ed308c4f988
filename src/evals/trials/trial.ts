// One trial, from its start or from wherever an earlier command left it.
import type { Client } from '../../client/index.ts';
import { hasCode } from '../../errors.ts';
import { gradeAll } from './checks.ts';
import { converse } from './conversation.ts';
import { evidenceOf, whyUnscored } from './evidence.ts';
import type { Folder } from './folder.ts';
import { hashOfCase, type Row, rowOf, type Trial } from './row.ts';
import { gradeRubric, GRADING_BUDGET, rubricsOf, transcriptOf } from './rubric.ts';

export interface Bench {
  client: Client;
  folder: Folder;
  fold: string[];
  /** Says why a trial that has just run does not belong with the others, if so. */
  whyForeign: () => Promise<string | undefined>;
}

/** The same until the run that has it is lost. */
function keyFor({ accounts }: Folder, stem: string): string {
  let attempt = 0;
  while (accounts.get(`${stem} ${attempt}`)?.state === 'lost') attempt++;
  return `${stem} ${attempt}`;
}

/** The runs of a trial, with their budgets: its own, then one for each rubric. */
export function runsOf(folder: Folder, { script, rep }: Trial) {
  const key = keyFor(folder, `${folder.id} ${hashOfCase(script)} ${rep}`);
  const grading = rubricsOf(script).map((rubric, at) => ({
    key: keyFor(folder, `${key} rubric ${at}`),
    budget: GRADING_BUDGET,
    rubric,
  }));
  return [{ key, budget: script.limits.budget }, ...grading] as const;
}

const isGone = (client: Client, id: string) =>
  client.run(id, { nodes: false }).then(
    () => false,
    (error: unknown) => hasCode(error, 'not_found'),
  );

/** Gives its row, or why it has none. */
export async function runTrial({ client, folder, fold, whyForeign }: Bench, trial: Trial): Promise<Row | string> {
  const { script } = trial;
  const [{ key, budget }, ...grading] = runsOf(folder, trial);
  const account = folder.accounts.get(key);
  if (!account) folder.note({ key, holds: budget });
  else if (account.run && (await isGone(client, account.run))) {
    // Its key would now start a second run, on money that was held for one.
    const error = `Its run ${account.run} was deleted, or is in another --state.`;
    folder.note({ key, paid: account.usd, error });
    return error;
  }
  const { agent, turns, input, files, limits } = script;
  const request = { agent, prompt: turns[0], input, files, limits, trial: true, ...(fold.length > 0 && { fold }) };
  const id = await client.start(request, key);
  folder.note({ key, run: id });
  const earlier = account?.exchanges ?? [];
  const conversation = await converse(client, id, script, earlier, (exchange) => folder.note({ key, exchange }));
  const error = whyUnscored(conversation) ?? (await whyForeign());
  folder.note({ key, paid: conversation.run.usage.usd, error });
  if (error) return error;

  const evidence = await evidenceOf(client, conversation, !account);
  const checks = gradeAll(script.checks, evidence);
  let gradingUsd = 0;
  for (const grader of grading) {
    folder.note({ key: grader.key, holds: grader.budget });
    const result = await gradeRubric(client, grader.key, grader.rubric, transcriptOf(script, conversation.exchanges));
    folder.note({ key: grader.key, paid: result.usd, error: 'error' in result ? result.error : undefined });
    if ('error' in result) return result.error;
    checks.push(result.graded);
    gradingUsd += result.usd;
  }
  const row = rowOf(trial, conversation.run, evidence, checks, gradingUsd);
  folder.add(row);
  return row;
}
