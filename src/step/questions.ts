// Putting a question to the person. A node that waits for the answer holds nothing.
import { Fault, messageOf } from '../errors.ts';
import { hashOf } from '../hash.ts';
import type { Answer } from '../tree/control.ts';
import type { Question } from '../tree/views.ts';
import { secondsOf } from '../values/duration.ts';
import type { StepContext } from './context.ts';

export type Asking = Pick<Question, 'kind' | 'text'> & Partial<Pick<Question, 'options' | 'multiSelect' | 'default'>>;

const LONGEST_QUESTION = 100_000;
/** A node's open questions are part of its row, which holds 2 MB. */
const MOST_OPEN_BYTES = 1_500_000;

function patienceMs({ env }: StepContext): number {
  try {
    return secondsOf(env.EDAHA_ANSWER_WITHIN || '1h') * 1000;
  } catch (error) {
    throw new Fault(`Bad EDAHA_ANSWER_WITHIN: ${messageOf(error)}`);
  }
}

function openBytes({ journal }: StepContext): number {
  const open = journal.ids('asked').filter((id) => !journal.get(`answer:${id}`));
  return open.reduce((bytes, id) => bytes + journal.get(`asked:${id}`)!, 0);
}

/** Silence and a refusal hold for one round, so that a resumed run asks again. */
const lasts = ({ kind }: Asking, { text, expired }: Answer) => !expired && (kind !== 'approval' || text === 'yes');

/**
 * The person's answer, or undefined while `call` must wait for it. An id comes from the question's own words, so an
 * answer never passes to another question.
 */
export function answerTo(step: StepContext, call: string, asking: Asking): Answer | undefined {
  const { job, journal, link } = step;
  // The id's form is stored, and in it a question with no default has its first option.
  const words = JSON.stringify(
    asking.default === null ? { ...asking, default: asking.options?.[0]?.label ?? '' } : asking,
  );
  if (words.length > LONGEST_QUESTION)
    throw new Fault(`That is over ${LONGEST_QUESTION} characters, which is too long to put to a person.`);
  const stem = hashOf(`${job.node} ${call} ${words}`);
  for (let round = 1; round <= job.round; round++) {
    const answer = journal.get(`answer:${stem}-${round}`);
    if (answer && (round === job.round || lasts(asking, answer))) return answer;
  }
  const id = `${stem}-${job.round}`;
  if (job.options.unattended) return { text: '', expired: true };
  if (journal.get(`asked:${id}`)) return undefined;
  const about = { id, node: job.node, agent: job.agent, expiresAt: Date.now() + patienceMs(step) };
  const question = { options: [], multiSelect: false, default: null, ...asking, ...about };
  const bytes = Buffer.byteLength(JSON.stringify(question));
  step.openQuestionBytes ??= openBytes(step);
  if (step.openQuestionBytes + bytes > MOST_OPEN_BYTES)
    throw new Fault('Too many questions are open: one agent may have 1.5 MB of them. Ask fewer at once.');
  step.openQuestionBytes += bytes;
  link.add({ kind: 'question', call, question });
  journal.put(`asked:${id}`, bytes);
  return undefined;
}
