import { hashOf } from '../hash.ts';
import { type ArgumentsOf, CALLS } from '../library/calls.ts';
import { PARKED, type Tool } from '../step/call.ts';
import { answerTo } from '../step/questions.ts';
import { headOf } from '../values/preview.ts';

export const askTool: Tool<ArgumentsOf<'AskUserQuestion'>> = {
  description: 'Asks the person and waits. They may answer in their own words.',
  schema: CALLS.AskUserQuestion,
  run({ questions }, { step, id, lenient }) {
    const answers = questions.flatMap(({ question, options = [], multiSelect = false, default: fallback = null }) => {
      const answer = answerTo(step, id, { kind: 'question', text: question, options, multiSelect, default: fallback });
      return answer ? { question, expired: answer.expired, text: answer.expired ? fallback : answer.text } : [];
    });
    if (answers.length < questions.length) throw PARKED;
    const unanswered = answers.filter(({ text }) => text === null);
    const described = answers.map(({ question, expired, text }) => {
      if (text === null) return `Nobody answered "${headOf(question, 200)}", and it has no default.`;
      return expired
        ? `Nobody answered "${headOf(question, 200)}", so it took its default: ${text}`
        : `${question}\n${text}`;
    });
    const footnotes = described.filter((_, at) => answers[at]!.expired && answers[at]!.text !== null);
    const keyOf = ({ question }: { question: string }) => hashOf(`question ${question}`);
    if (unanswered.length) {
      const gaps = unanswered.map((one) => ({ key: keyOf(one), text: described[answers.indexOf(one)]! }));
      return { error: described.join('\n\n'), gaps, footnotes };
    }
    // A model's own default is not the person's word, and must not vouch for a link.
    const texts = answers.map(({ text, expired }) => (expired && lenient ? null : text));
    return {
      value: texts.length === 1 ? texts[0]! : texts,
      text: described.join('\n\n'),
      footnotes,
      mends: answers.map(keyOf),
    };
  },
};
