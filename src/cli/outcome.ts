import { Fault, messageOf } from '../errors.ts';
import { count, someOf } from '../format.ts';
import { type Ending, hasEnded, type RunView } from '../tree/views.ts';
import type { ChangedFile } from '../workspace/changes.ts';
import type { Values } from './command.ts';
import { afterFirstTries, describeDelivery, whyUndelivered } from './deliveries.ts';
import { fileRulesIn } from './file-rules.ts';
import { describeRun } from './live/frame.ts';
import { watch } from './live/watch.ts';
import { type DETACH, flagsFor, type RESULT } from './options.ts';
import { print, printJson, tell } from './output.ts';
import { quoted, type Session } from './place.ts';
import { checkOut, meansFolder, save } from './save.ts';

const EXIT_CODES: Record<Ending, number> = { done: 0, failed: 1, cancelled: 1, partial: 3 };
const CONFLICT = 4;
const MOST_NAMED = 20;
export const INTERRUPTED = 130;
/** One Ctrl-C can arrive more than once: from the terminal, and passed on by npm or the launcher. */
const ECHO = 1000;

type Presentation = Values<typeof RESULT> & { round?: number };
type Options = Values<typeof RESULT & typeof DETACH>;

export function checkResultOptions({ out, detach }: Options) {
  if (out && detach) throw new Fault('--detach does not wait for the report. Give --out to `edaha show --wait`.');
  checkOut(out);
}

function tellFiles({ hint }: Session, { id, rehearsal }: RunView, changes: ChangedFile[]) {
  const written = changes.filter(({ removed }) => !removed).map(({ path }) => path);
  if (written.length === 0) return;
  tell(`It wrote ${count(written.length, 'file')}: ${someOf(written, MOST_NAMED)}`);
  const [where, folder] = rehearsal ? ['apart', `rehearsal-${id}/`] : ['here', './'];
  tell(`To save ${written.length > 1 ? 'them' : 'it'} ${where}: ${hint(`show ${id} --out ${folder}`)}`);
}

/** Puts the report where the options say, and how the run stands on stderr. Gives an exit code if saving met a conflict. */
export async function present(session: Session, run: RunView, { out, json, round }: Presentation) {
  const { client, hint, state, rulesFolder } = session;
  const isEarlier = round !== undefined && round < run.round;
  const hasReport = isEarlier || hasEnded(run.status);
  const [report, changes] = await Promise.all([
    hasReport ? client.report(run.id, round) : null,
    client.changes(run.id),
  ]);
  if (json) printJson({ ...run, answer: isEarlier ? null : run.answer, report, changes });
  else if (!out && report) print(report);
  const rules = () => fileRulesIn(rulesFolder(run.id), run.agent);
  const isSaved = !out || (await save({ client, run, report, changes, state, rules }, out));

  tell(`Run ${run.id} ${describeRun(run, Date.now())}`);
  if (run.reason) tell(run.reason);
  if (!out || !meansFolder(out)) tellFiles(session, run, changes);
  for (const delivery of run.deliveries) tell(describeDelivery(delivery));
  if (run.round > 1 && round === undefined)
    tell(`This is round ${run.round}. For an earlier one's question and report: ${hint(`show ${run.id} --round N`)}`);
  if (run.resume) {
    const flags = [...flagsFor(run.resume.limits), ...(out ? ['--out', quoted(out)] : [])];
    tell(`To redo what is unfinished: ${hint(['resume', run.id, ...flags].join(' '))}`);
  }
  return isSaved ? undefined : CONFLICT;
}

export async function awaitOutcome(
  session: Session,
  id: string,
  values: Values<typeof RESULT> & { deliver?: boolean },
) {
  await watch(session, id);
  const run = await afterFirstTries(session.client, await session.client.run(id, { nodes: values.json ?? false }));
  const conflict = await present(session, run, values);
  if (values.deliver && !run.deliveries.length) tell(whyUndelivered(run));
  // Someone may have resumed it in the meantime.
  return conflict ?? (hasEnded(run.status) ? EXIT_CODES[run.status] : EXIT_CODES.partial);
}

/** The first Ctrl-C calls `windDown`; a second one quits. */
export function onInterrupt(windDown: () => void) {
  let interruptedAt: number | undefined;
  process.on('SIGINT', () => {
    if (interruptedAt === undefined) windDown();
    interruptedAt ??= Date.now();
    if (Date.now() - interruptedAt > ECHO) process.exit(INTERRUPTED);
  });
}

/** Sets a run going with `begin`, which gives its id, and sees it through. Ctrl-C cancels it. */
export async function conduct(session: Session, values: Options, begin: () => Promise<string>) {
  let interrupted = false;
  onInterrupt(() => {
    interrupted = true;
    begun.then(session.client.cancel).catch((error) => tell(messageOf(error)));
  });
  const begun = begin();
  const id = await begun;

  if (values.detach && !interrupted) {
    session.keep(id);
    if (values.json) printJson({ id });
    else print(id);
    return tell(`To wait for it: ${session.hint(`show ${id} --wait`)}`);
  }
  const code = await awaitOutcome(session, id, values);
  return interrupted ? INTERRUPTED : code;
}
