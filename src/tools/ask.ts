import { type ArgumentsOf, CALLS } from '../library/calls.ts';
import { PARKED, type Tool } from '../step/call.ts';
import { answerTo } from '../step/questions.ts';
import type { Answer } from '../tree/control.ts';

function describe({ text, expired }: Answer): string {
  if (!expired) return text;
  return text ? `Nobody answered, so it took its default: ${text}` : 'Nobody answered. Use your own judgement.';
}

export const askTool: Tool<ArgumentsOf<'AskUserQuestion'>> = {
  description: 'Asks the person and waits. They may answer in their own words.',
  schema: CALLS.AskUserQuestion,
  run({ questions }, { step, id, lenient }) {
    const answers = questions.flatMap(({ question: text, options = [], multiSelect = false, default: given }) => {
      const fallback = given ?? options[0]?.label ?? '';
      return answerTo(step, id, { kind: 'question', text, options, multiSelect, default: fallback }) ?? [];
    });
    if (answers.length < questions.length) throw PARKED;
    // A model's own default is not the person's word, and must not vouch for a link.
    const texts = answers.map(({ text, expired }) => (expired && lenient ? null : text));
    return {
      value: texts.length === 1 ? texts[0]! : texts,
      text: answers.map((answer, at) => `${questions[at]!.question}\n${describe(answer)}`).join('\n\n'),
    };
  },
};
