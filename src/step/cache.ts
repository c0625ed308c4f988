// `cache`: an earlier reply stands in for a node's first turn, and is then judged like any other.
import { sha256 } from '../hash.ts';
import { loadAnswer, saveAnswer } from '../reuse/answers.ts';
import { mayBeReused } from '../tree/state.ts';
import type { Conclusion } from './answer.ts';
import type { StepContext } from './context.ts';
import { type Ask, textsOf } from './turn.ts';

/** The key covers all that the model is sent. A conversation is nobody else's answer. */
function entryFor({ job, frame, journal }: StepContext, ask: Ask['ask']) {
  const { agent, system, format, tools } = frame;
  if (!agent.cache || tools.length || !mayBeReused(job.options) || journal.ids('message').length) return undefined;
  const sent = JSON.stringify([agent.name, job.model, agent.effort, system, format, ask]);
  return { key: sha256(sent), seconds: agent.cache };
}

/** Says whether the journal now has a first turn. */
export async function recallTurn(step: StepContext, next: Ask): Promise<boolean> {
  const { env, job, journal } = step;
  const entry = !journal.get('turn:0') && !step.isRetry && entryFor(step, next.ask);
  const answer = entry && (await loadAnswer(env.BUCKET, entry.key, entry.seconds));
  if (!answer) return false;
  journal.put('turn:0', {
    ...next,
    reply: [{ type: 'text', text: answer.text, citations: null }],
    stop: 'end_turn',
    model: job.model!,
    tokens: answer.tokens,
    round: job.round,
    cached: true,
  });
  return true;
}

/** Saves an answer that passed every check, and that the agent's own model gave. */
export async function keepAnswer(step: StepContext, conclusion: Conclusion): Promise<void> {
  if (!step.frame.agent.cache || conclusion.kind !== 'done' || conclusion.receipt?.unverifiedLinks?.length) return;
  const { turns } = step.journal;
  const { reply, tokens, model, cached } = turns.at(-1)!;
  const entry = entryFor(step, turns[0]!.ask);
  const text = textsOf(reply).join('\n\n');
  if (!entry || cached || model !== step.job.model || !text.trim()) return;
  await saveAnswer(step.env.BUCKET, entry.key, entry.seconds, { text, tokens });
}
