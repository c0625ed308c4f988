// A child with `handoff` talks with the person, and its answer is its parent's.
import { type Json, textOf } from '../json.ts';
import type { Agent } from '../library/definition.ts';
import { childNamed, definitionOf, skillNamed } from '../library/reach.ts';
import { markUnverified } from '../values/links.ts';
import { type Conclusion, judge } from './answer.ts';
import { type Call, isBackground } from './call.ts';
import type { StepContext } from './context.ts';
import { answerTo } from './questions.ts';
import { valuesOf } from './stored.ts';

/** A root's conversation goes on by further messages to its run, and an answer with fields is not talk. */
export const converses = ({ handoff, output, steps }: Agent, isRoot: boolean): boolean =>
  handoff && !isRoot && !output && !steps;

/** Says `text` to the person. Gives the wait for their reply, or nothing once it is in the journal or will not come. */
export async function speak(step: StepContext, text: string, heard: number): Promise<Conclusion | undefined> {
  const { journal } = step;
  const call = `${journal.turns.length - 1}.message`;
  const { unseen } = await judge(step, { answer: text, ownWords: true });
  const reply = answerTo(step, call, { kind: 'message', text: unseen.length ? markUnverified(text, unseen) : text });
  if (!reply) return { kind: 'wait', wait: { calls: [call], eager: [] } };
  if (!reply.expired) journal.put(`message:${heard + 1}`, reply.text.trim() || '(nothing)');
  return undefined;
}

function childOf({ library, frame: { agent } }: StepContext, { tool, args }: Call): Agent | undefined {
  const name = textOf(args.subagent_type ?? args.skill ?? '');
  if (tool === 'Skill') return skillNamed(library, agent, name)?.definition;
  return definitionOf(library, childNamed(agent, name) ?? '');
}

/** The answer of the children that these calls handed the person to, if there are any. */
export async function handedAnswer(step: StepContext, calls: Call[]): Promise<Json | undefined> {
  const { journal } = step;
  const handed = calls.filter(
    (call) =>
      journal.get(`children:${call.id}`) &&
      call.args.each === undefined &&
      !isBackground(call) &&
      journal.get(`result:${call.id}`)?.error === undefined &&
      childOf(step, call)?.handoff,
  );
  const answers = await valuesOf(
    step,
    handed.map(({ id }) => id),
  );
  return answers.length > 1 ? answers.map(textOf).join('\n\n') : answers[0];
}
