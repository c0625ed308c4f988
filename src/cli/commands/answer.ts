import { Fault } from '../../errors.ts';
import { defineCommand } from '../command.ts';
import { answerFrom } from '../live/questions.ts';
import { tellQuestion } from '../live/watch.ts';
import { PLACE } from '../options.ts';
import { print } from '../output.ts';
import { withSession } from '../place.ts';

export default defineCommand({
  usage: 'ID ANSWER...',
  about: `Answers the question that a run is waiting on: with an option's number or your own words, or with yes or no
for an approval. \`edaha show ID\` lists the open ones.`,
  options: { question: { type: 'string', value: 'ID', help: 'Which question, when several are open' }, ...PLACE },
  run: (values, [id = '', ...words]) =>
    withSession(values, 'look', async (session) => {
      const { questions } = await session.client.run(id, { nodes: false });
      if (questions.length === 0) throw new Fault(`Run ${id} has no open question.`);
      const [question, another] = questions.filter((open) => !values.question || open.id === values.question);
      if (!question || another) {
        for (const open of questions) tellQuestion(session, id, open);
        throw new Fault('Name one of these open questions with --question.');
      }
      const answer = answerFrom(question, words.join(' '));
      await session.client.answer(id, question.id, answer);
      print(`Answered ${question.agent}: ${answer}`);
    }),
});
