// The driver for an agent whose calls come from a model. A step asks for one reply at most.
import { isObject, type Json } from '../json.ts';
import { ROOT } from '../tree/state.ts';
import { parseAnswer } from '../values/answer.ts';
import { conclude, type Conclusion, judge, problemsOf } from './answer.ts';
import { keepAnswer, recallTurn } from './cache.ts';
import { type Call, isBackground, numbered } from './call.ts';
import { callRunner, plannerOf } from './calls.ts';
import type { StepContext } from './context.ts';
import type { Turn } from './entries.ts';
import { converses, handedAnswer, speak } from './handoff.ts';
import { openingMessage, repairMessage } from './prompts.ts';
import { rewind } from './rewind.ts';
import { backgroundNews, textBlock, toolResults } from './show.ts';
import { valuesOf } from './stored.ts';
import { type Ask, finalText, takeTurn } from './turn.ts';

export type ModelCall = Call & { useId: string };

export const callsIn = (turns: readonly Turn[]): ModelCall[][] =>
  numbered(
    turns.map(({ reply }) =>
      reply
        .filter((block) => block.type === 'tool_use')
        .map(({ id, name, input }) => ({ useId: id, tool: name, args: isObject(input) ? input : {} })),
    ),
  );

/** `maxTurns` counts from the person's latest message, or from a resume. */
const hasTurnsLeft = ({ journal, job, frame }: StepContext, heard: number) =>
  journal.turns.filter((turn) => turn.round === job.round && turn.heard === heard).length < frame.agent.maxTurns;

async function answerOf(
  step: StepContext,
  turn: Turn,
  calls: Call[],
): Promise<{ answer: Json; ownWords: boolean } | undefined> {
  if (!calls.length)
    return turn.stop === 'pause_turn' ? undefined : { answer: parseAnswer(finalText(turn.reply)), ownWords: true };
  const handed = await handedAnswer(step, calls);
  if (handed !== undefined) return { answer: handed, ownWords: false };
  const returned = calls.find(
    ({ id, tool }) => tool === 'Return' && step.journal.get(`result:${id}`)?.error === undefined,
  );
  if (!returned) return undefined;
  return { answer: (await valuesOf(step, [returned.id]))[0] ?? null, ownWords: returned.args.value === undefined };
}

/** Runs the last reply's calls. Gives how the step ends, or what to say besides their results. */
async function follow(step: StepContext): Promise<Conclusion | Ask> {
  const { journal, job } = step;
  const { turns } = journal;
  const last = turns.at(-1);
  if (!last) return { ask: [textBlock(openingMessage(step.frame.agent, step.task))], heard: 0 };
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
  const speech = answered && !calls.at(-1)!.length && !news.length && finalText(last.reply).trim();
  const listening = speech && converses(step.frame.agent, job.node === ROOT) && (await speak(step, speech, last.heard));
  if (listening) return listening;
  const unheard = journal
    .ids('message')
    .map(Number)
    .filter((round) => round > last.heard);
  const said = [...(await backgroundNews(step, news)), ...unheard.map((round) => journal.get(`message:${round}`)!)];
  const next = { heard: unheard.at(-1) ?? last.heard, ...(news.length > 0 && { delivered: news.map(({ id }) => id) }) };
  if (!answered || said.length) return { ...next, ask: said.map(textBlock) };

  const verdict = await judge(step, answered.answer, answered.ownWords);
  const problems = problemsOf(verdict);
  const mayRepair = !turns.some(({ round, repair }) => repair && round === job.round) && hasTurnsLeft(step, next.heard);
  if (problems.length && mayRepair) return { ...next, ask: [textBlock(repairMessage(problems))], repair: true };
  const conclusion = conclude(step, answered.answer, verdict);
  await keepAnswer(step, conclusion);
  return conclusion;
}

export async function driveByModel(step: StepContext): Promise<Conclusion> {
  const { journal, job, frame } = step;
  if (job.rewind) rewind(step, callsIn(journal.turns));
  const before = await follow(step);
  if ('kind' in before) return before;

  const { turns } = journal;
  if (!hasTurnsLeft(step, before.heard)) {
    const error = `It was cut short at its limit of ${frame.agent.maxTurns} turns (maxTurns).`;
    return { kind: 'failed', error, metLimit: true, receipt: { notes: ['cut short by maxTurns'] } };
  }
  const results = await toolResults(step, callsIn(turns).at(-1) ?? []);
  const next = { ...before, ask: [...results, ...before.ask] };
  const setback = (await recallTurn(step, next)) ? undefined : await takeTurn(step, next);
  if (setback) return setback;

  // A reply is stored before its tools run, so that no crash can pay for it twice.
  if (callsIn(journal.turns).at(-1)?.length) await step.link.flush();
  const after = await follow(step);
  return 'kind' in after ? after : { kind: 'continue' };
}
