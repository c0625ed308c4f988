// The answers that a question offers as buttons, or by number.
import type { Question } from '../tree/views.ts';

export type Button = {
  label: string;
  /** Names the run and the question, so that an old button never answers a new one. Within Telegram's 64 bytes. */
  value: string;
};

const MOST_BUTTONS = 5;
/** LINE's limit, which is the least. */
const LONGEST_LABEL = 20;

export const answersOf = ({ kind, options }: Question): string[] =>
  kind === 'approval' ? ['yes', 'no'] : options.map(({ label }) => label);

export function buttonsFor(run: string, question: Question): Button[] {
  const answers = answersOf(question);
  if (question.multiSelect || answers.length > MOST_BUTTONS) return [];
  return answers.map((answer, at) => ({
    label: answer.trim() && answer.length <= LONGEST_LABEL ? answer : String(at + 1),
    value: `${run} ${question.id} ${at}`,
  }));
}

export function readButton(value: string) {
  const [run = '', question = '', at] = value.split(' ');
  return { run, question, at: Number(at) };
}

/** `2`, or `1, 3` where several may be chosen, stands for those options. */
export function readAnswer({ options, multiSelect }: Question, text: string): string {
  if (options.some(({ label }) => label === text)) return text;
  const numbers = text.normalize('NFKC').split(/[\s,、]+/);
  const labels = numbers.map((number) => (/^\d+$/.test(number) ? options[Number(number) - 1]?.label : undefined));
  return labels.every(Boolean) && (multiSelect || labels.length === 1) ? labels.join(', ') : text;
}
