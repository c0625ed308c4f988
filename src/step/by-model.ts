// The driver for an agent whose calls come from a model. A step asks for one reply at most.
import { isObject, parseJson } from '../json.ts';
import { ROOT } from '../tree/state.ts';
import { isAside, isClosing, readAnswer, wholeText } from '../values/answer.ts';
import { type Answered, conclude, type Conclusion, judge, problemsOf, returnedBy } from './answer.ts';
import { keepAnswer, recallTurn } from './cache.ts';
import { type Call, isBackground, numbered } from './call.ts';
import { callRunner, plannerOf } from './calls.ts';
import type { StepContext } from './context.ts';
import { describeEffects, strayEffects } from './effects.ts';
import type { Turn } from './entries.ts';
import { converses, handedAnswer, speak } from './handoff.ts';
import { effectsMessage, openingMessage, repairMessage } from './prompts.ts';
import { forgetWithdrawn, interrupt, rewind } from './rewind.ts';
import { backgroundNews, textBlock, toolResults } from './show.ts';
import { valuesOf } from './stored.ts';
import { type Ask, takeTurn, textsOf } from './turn.ts';

export type ModelCall = Call & { useId: string };

export const callsIn = (turns: readonly Turn[]): ModelCall[][] =>
  numbered(
    turns.map(({ reply, exact = {} }) =>
      reply
        .filter((block) => block.type === 'tool_use')
        .map(({ id, name, input }) => {
          const args = exact[id] === undefined ? input : parseJson(exact[id]);
          return { useId: id, tool: name, args: isObject(args) ? args : {} };
        }),
    ),
  );

/** `maxTurns` counts from the person's latest message, or from a resume. */
const hasTurnsLeft = ({ journal, job, frame }: StepContext, heard: number) =>
  journal.turns.filter((turn) => turn.round === job.round && turn.heard === heard).length < frame.agent.maxTurns;

/** What the model has written since it was last asked for an answer: by its task, a message, or a repair. */
function textsSinceAsked({ journal: { turns } }: StepContext): string[] {
  const start = turns.findLastIndex((turn, at) => turn.repair || turn.heard !== turns[at - 1]?.heard);
  return turns.slice(start).flatMap(({ reply }) => textsOf(reply));
}

function spokenAnswer(step: StepContext): Answered {
  const isTyped = step.frame.agent.output !== undefined;
  const { text, rest } = wholeText(textsSinceAsked(step));
  return { ...readAnswer(text, isTyped), text, earlier: isTyped ? [] : rest, ownWords: true };
}

/** A short word beside an empty template only explains why it is empty. */
const LONGEST_EXPLANATION = 160;

async function returnedAnswer(step: StepContext, turn: Turn, returned: Call): Promise<Answered> {
  const answer = (await valuesOf(step, [returned.id]))[0] ?? null;
  const given = { answer, ownWords: returned.args.value === undefined, ...returnedBy(step, returned) };
  const beside = textsOf(turn.reply).join('\n\n').trim();
  if (typeof answer !== 'string' || isAside(beside) || (!answer.trim() && beside.length < LONGEST_EXPLANATION))
    return given;
  if (isClosing(answer)) return { ...given, answer: wholeText([beside, answer]).text, ownWords: true };
  return { ...given, earlier: beside.length > answer.length ? [beside] : [] };
}

async function answerOf(step: StepContext, turn: Turn, calls: Call[]): Promise<Answered | undefined> {
  if (!calls.length) return turn.stop === 'pause_turn' ? undefined : spokenAnswer(step);
  const handed = await handedAnswer(step, calls);
  if (handed !== undefined) return { answer: handed, mayBeEmpty: true };
  const returned = calls.find(
    ({ id, tool }) => tool === 'Return' && step.journal.get(`result:${id}`)?.error === undefined,
  );
  return returned && returnedAnswer(step, turn, returned);
}

/** The messages after this round's, and the round of the last. */
function messagesAfter({ journal }: StepContext, heard: number): { texts: string[]; heard: number } {
  const rounds = journal
    .ids('message')
    .map(Number)
    .filter((round) => round > heard);
  return { texts: rounds.map((round) => journal.get(`message:${round}`)!), heard: rounds.at(-1) ?? heard };
}

/** Runs the last reply's calls. Gives how the step ends, or what to say besides their results. */
async function follow(step: StepContext): Promise<Conclusion | Ask> {
  const { journal, job } = step;
  const { turns } = journal;
  const last = turns.at(-1);
  if (!last) {
    const { texts, heard } = messagesAfter(step, 0);
    return { ask: [openingMessage(step.frame.agent, step.task), ...texts].map(textBlock), heard };
  }
  const calls = callsIn(turns);
  const runner = callRunner(step);
  const foreground = await runner.run(plannerOf(step).plan(calls));
  if (foreground) return { kind: 'wait', wait: foreground };

  const told = new Set(turns.flatMap(({ delivered = [] }) => delivered));
  const news = calls
    .flat()
    .filter((call) => isBackground(call) && !told.has(call.id) && journal.get(`result:${call.id}`));
  const answered = await answerOf(step, last, calls.at(-1)!);
  const all = answered && (await runner.waitForAll());
  if (all) return { kind: 'wait', wait: all };
  const talks = answered && !calls.at(-1)!.length && !news.length && converses(step.frame.agent, job.node === ROOT);
  const speech =
    talks &&
    textsSinceAsked(step)
      .map((text) => text.trim())
      .filter((text, at, all) => at === all.length - 1 || !isAside(text))
      .join('\n\n')
      .trim();
  const listening = speech && (await speak(step, speech, last.heard));
  if (listening) return listening;
  const { texts, heard } = messagesAfter(step, last.heard);
  const said = [...(await backgroundNews(step, news)), ...texts];
  const next = { heard, ...(news.length > 0 && { delivered: news.map(({ id }) => id) }) };
  if (!answered || said.length) return { ...next, ask: said.map(textBlock) };

  const verdict = await judge(step, answered);
  const problems = problemsOf(verdict);
  const mayRepair = !turns.some(({ round, repair }) => repair && round === job.round) && hasTurnsLeft(step, next.heard);
  if (problems.length && mayRepair) return { ...next, ask: [textBlock(repairMessage(problems))], repair: true };
  const conclusion = conclude(step, answered, verdict, calls.flat());
  await keepAnswer(step, conclusion);
  return conclusion;
}

/** Tells a model, once, what abandoned work has already done, if it could do that again or have it done. */
async function withEffects(step: StepContext, next: Ask): Promise<Ask> {
  const { callable } = step.frame;
  if (!callable.length) return next;
  const told = new Set(step.journal.turns.flatMap(({ effects = [] }) => effects));
  const delegates = callable.includes('Agent') || step.journal.ids('children').length > 0;
  const { effects, count } = await strayEffects(step);
  const news = effects.filter(
    ({ key, tool, node }) => !told.has(key) && (delegates || node === step.job.node || callable.includes(tool)),
  );
  if (!news.length) return next;
  const ask = [...next.ask, textBlock(effectsMessage(describeEffects(news, count - effects.length)))];
  return { ...next, ask, effects: news.map(({ key }) => key) };
}

export async function driveByModel(step: StepContext): Promise<Conclusion> {
  const { journal, job, frame } = step;
  if (job.rewind) {
    forgetWithdrawn(journal);
    rewind(step, callsIn(journal.turns));
    if (job.node === ROOT && job.isMessage) interrupt(step, callsIn(journal.turns).flat());
  }
  const before = await follow(step);
  if ('kind' in before) return before;

  const { turns } = journal;
  if (!hasTurnsLeft(step, before.heard)) {
    const error = `It was cut short at its limit of ${frame.agent.maxTurns} turns (maxTurns).`;
    return { kind: 'failed', error, metLimit: true, receipt: { notes: ['cut short by maxTurns'] } };
  }
  const results = await toolResults(step, callsIn(turns).at(-1) ?? []);
  const next = await withEffects(step, { ...before, ask: [...results, ...before.ask] });
  const setback = (await recallTurn(step, next)) ? undefined : await takeTurn(step, next);
  if (setback) return setback;

  // A reply is stored before its tools run, so that no crash can pay for it twice.
  if (callsIn(journal.turns).at(-1)?.length) await step.link.flush();
  const after = await follow(step);
  return 'kind' in after ? after : { kind: 'continue' };
}
